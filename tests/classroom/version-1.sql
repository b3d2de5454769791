-- A class in its second vote, as version 1 of the file held it.
PRAGMA application_id = 1383285612;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE classes (
        code TEXT PRIMARY KEY,
        expires_at REAL NOT NULL,
        lesson TEXT NOT NULL,
        step TEXT NOT NULL,
        moves INTEGER NOT NULL DEFAULT 0,
        activity INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "classes" VALUES('080746',86400.0,'two-layers','predict',2,6);
CREATE TABLE members (
        seat TEXT PRIMARY KEY,
        code TEXT NOT NULL,
        address TEXT NOT NULL,
        is_teacher INTEGER NOT NULL,
        roaming INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID;
INSERT INTO "members" VALUES('1057a9604e04b274da5a4de0c8f4b486','080746','37fcff24bf62035b2b08020afc08b4fe',1,0);
INSERT INTO "members" VALUES('49915e0d7d4b402e3017d010bc1c0e83','080746','37fcff24bf62035b2b08020afc08b4fe',0,1);
INSERT INTO "members" VALUES('6700869c8ff7480e34a70a708b028700','080746','37fcff24bf62035b2b08020afc08b4fe',0,0);
CREATE TABLE passes (
        code TEXT NOT NULL,
        challenge TEXT NOT NULL,
        seat TEXT NOT NULL,
        PRIMARY KEY (code, challenge, seat)
    ) WITHOUT ROWID;
INSERT INTO "passes" VALUES('080746','challenge-six-calls','6700869c8ff7480e34a70a708b028700');
CREATE TABLE polls (
        code TEXT NOT NULL,
        lesson TEXT NOT NULL,
        round INTEGER NOT NULL DEFAULT 1,
        revealed INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (code, lesson)
    ) WITHOUT ROWID;
INSERT INTO "polls" VALUES('080746','two-layers',2,1);
CREATE TABLE votes (
        code TEXT NOT NULL,
        lesson TEXT NOT NULL,
        round INTEGER NOT NULL,
        seat TEXT NOT NULL,
        choice TEXT NOT NULL,
        PRIMARY KEY (code, lesson, round, seat)
    ) WITHOUT ROWID;
INSERT INTO "votes" VALUES('080746','two-layers',1,'49915e0d7d4b402e3017d010bc1c0e83','A');
INSERT INTO "votes" VALUES('080746','two-layers',1,'6700869c8ff7480e34a70a708b028700','B');
INSERT INTO "votes" VALUES('080746','two-layers',2,'49915e0d7d4b402e3017d010bc1c0e83','D');
CREATE TABLE wrong_codes (code TEXT NOT NULL, seat TEXT NOT NULL, address TEXT NOT NULL, tried_at REAL NOT NULL);
INSERT INTO "wrong_codes" VALUES('000000','2d711642b726b04401627ca9fbac32f5','37fcff24bf62035b2b08020afc08b4fe',0.0);
CREATE INDEX members_by_class ON members (code);
CREATE TRIGGER delete_class AFTER DELETE ON classes BEGIN
        DELETE FROM members WHERE code = OLD.code;
        DELETE FROM polls WHERE code = OLD.code;
        DELETE FROM votes WHERE code = OLD.code;
        DELETE FROM passes WHERE code = OLD.code;
    END;
COMMIT;
