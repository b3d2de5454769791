import json
import random
import re
import uuid

import pytest

from benchmarks.masking_cost import PIECES, hard_text
from engine.agent import run
from engine.scenario import dump_scenario, make_scenario
from engine.store.runs import pack, unpack
from engine.text import MASK, bilingual, redact, redact_wording, say
from engine.trace import Link
from engine.trace.recorder import LogLine
from engine.views import trace_as_json

# What is between « and » has to become one mask, and the rest has to stay.
SECRETS = [
    "password=«hunter2-blue»",
    "Password: «swordfish», and is the Fit 5 in stock?",
    "my password is «swordfish».",
    "the password for the admin account is «hunter2»",
    "my password's «hunter2»",
    "password is «in-2-deep»",
    "password «hunter2» please",
    "password - «hunter2»",
    "password («hunter2»)",
    "**Password:** «hunter2»",
    "password => «'two words'»",
    "password = «it's-mine»",
    'passphrase: «"correct horse battery staple"» ok',
    "id: kim / pw: «qwer1234!»",
    "ID/PW: «kim / kim1234!» thanks",
    "id/pw «kim/swordfish»",
    "My username and password are «kim and swordfish». Fit 5 stock?",
    "아이디/비번: «kim / kim1234!»",
    "아이디와 비밀번호는 «kim, swordfish»입니다",
    "아이디랑 비번 «kim@shop.test kim1234!»",
    "id and password: «hunter2» please",
    "id and password: «hunter2», 159,000 won",
    "아이디/비번: «abc123» 2026-11-10부터 휴가",
    "I changed my password to «Summer2026!» yesterday",
    "set the password to «hunter2».",
    "my password went from «Winter2025» to «Summer2026»",
    "비밀번호는 아마 «abc1234!» 일 거예요",
    "비밀번호는 그냥 «abc1234!»예요",
    "핀번호 «4821»",
    "PIN «4821»",
    "pin code is «4821»",
    "cvc «123»",
    "DB_PASS=«hunter2» ./start",
    "mysql --password «s3cr3t» shop",
    '{"api_key": «"abc"», "query": "Fit 5"}',
    r"{\"token\": «\"abc def\"», \"n\": 1}",
    '{"note":"password=«abc»","n":1}',
    "credentials: «password:» «hunter2»",
    "AWS_SECRET_ACCESS_KEY=«wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»",
    "Authorization: Basic «dXNlcjpwYXNz»",
    "Authorization: Token «9944b09199c6»",
    "send Bearer «abc123.def456».",
    "Cookie: «theme=dark; sid=31d4d96e407aad42»",
    "https://example.test/find?key=«abc123»&q=Fit5",
    "https://example.test/find?serviceKey=«abc%2B123»",
    "postgres://shop:«p@ss:word»@db.test/stock",
    "my key is «a8f3k2m9x7q1w5e4r6t0»",
    "use «sk-proj-abcDEF1234567890»!",
    "«sk-ant-api03-abcdefgh1234»",
    "«ghp_abcdefghijklmnop1234»",
    "«AKIAIOSFODNN7EXAMPLE»",
    "«AIzaSyA1234567890abcdefg»",
    "«xoxb-1234567890-abcdefghij»",
    "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl» expired",
    "«-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----» thanks",
    "비밀번호는 «abcd1234»입니다. 재고 알려 줘",
    "비밀번호는«hunter2»예요",
    "비밀번호가 «swordfish»인데 로그인이 안 돼요",
    "비밀번호는 «사과나무»입니다",
    "비밀번호는 «abc사과123»입니다",
    "비밀번호 : «사과나무»",
    "비밀번호를 «qwer1234!»로 바꿨어요",
    "비번 «1234»",
    "비번«1234»",
    "비밀번호 «hunter» 입니다",
    "비밀번호도 «abcd1234»",
    "<password>«a b»</password>",
    "user: kim pass: «hunter2»",
    "token «abcdefghijklmnop»",
    "인증번호 «482913»",
    "API 키는 «abcd1234efgh»이고 재고가 궁금해요",
    "제 키는«sk-abcdefgh12345678»입니다",
    "토큰=«abc.def»",
    "주민번호는 «900101-1234567»입니다",
    "제번호«900101-1234567»이고요",
    "«900101 - 2234567»",
    "«900101 1234567»",
    "«9001011234567»",
    "«0503153234567»",
    "«900101–5234567»",
    "«９００１０１－１２３４５６７»",
    "주민등록번호: «123456-1234567»",
    "id«9001011234567»",
    "card «4111 1111 1111 1111», expires 12/28",
    "카드번호는«4111-1111-1111-1111»입니다",
    "«1234-5678-9012-3456»로 결제",
    "«4111111111111111»",
    "«4010 1230 4560 7470»",
    "«4111.1111.1111.1111»",
    "«4111-1111 1111-1111»",
    "«41111111 11111111»",
    "«3782 822463 10005»",
    "«378282246310005»",
    "card number is «1234567890123456»",
    "on 2026-11-10 «4111 1111 1111 1111» paid 159,000 won",
    "password: «4111 1111 1111 1111»",
    "404 for https://hooks.slack.com/services/T01AAAAAAAA/B01BBBBBBBB/«Zq7Lm2Xv9Rt4Kp8Wn3Hd6Bs1».",
    "(host='hooks.zapier.com', port=443): Max retries exceeded with url: /hooks/catch/123/«ab12cd»/ (Caused by",
    "with url: /services/T01/B01/«Zq7Lm2Xv9Rt4Kp8Wn3Hd6Bs1» (Caused by",
    "for url 'https://discord.com/api/webhooks/112233445566/«Zq7Lm2Xv9-Rt4Kp8Wn3_Hd6Bs1»'",
    "https://api.telegram.org/«bot123456:Zq7Lm2Xv9Rt4»/sendMessage?chat_id=7",
    "https://a.webhook.office.com/webhookb2/«0f8fad5b-d9cb-469f-a165-70867728950e»/IncomingWebhook",
    "https://rates.test/v6/«9944b09199c62bcf9418ad84»/latest/USD",
    "http://openapi.city.test:8088/«4a6b72706f6b696d3130»/json/Bikes/1/5",
    "https://a.blob.test/c/f.txt?sv=2026-01-01&sig=«Zq7%2BLm2%3D»&sp=r",
    "https://s3.test/f?X-Amz-Signature=«9944b09199c6»&x=1",
    "https://app.test/api/run?code=«Zq7Lm2Xv9Rt4Kp8Wn3Hd6Bs1==»",
    "https://«9944b09199c62bcf9418ad84»@errors.test/42",
    "dial shop:«p@ss/w0rd»@tcp(db.test:3306)/stock",
    "postgres://shop:«a/b»@db.test/stock user[password]=«x1» DBPASS=«x»",
    "shop:«swordfish»@db.test:5432/stock",
    "jdbc:oracle:thin:scott/«tiger»@db.test",
    "Authorization: KakaoAK «9944b09199c62bcf» was refused",
    "curl -H 'authorization: apikey «Zq7Lm2Xv9Rt4»' x",
    "Proxy-Authorization: «Custom swordfish»",
    "Authorization: «hunter2» was refused",
    "Authorization: AWS4-HMAC-SHA256 «Credential=a/b, SignedHeaders=host;date, Signature=99af» failed",
    'Authorization: Digest «username="kim", response="6629fae4"»',
    "[(b'Authorization', b'«KakaoAK abc»'), (b'Accept', b'text')]",
    "Illegal header value b'«KakaoAK abc »'",
    "AccountName=x;AccountKey=«abc123==»;EndpointSuffix=y",
    "PrimaryKey=«Zq7Lm2Xv9Rt4Kp8W+n3Hd6Bs1=»;",
    "password_confirmation=«swordfish» SECRET_KEY_BASE: «abc» userPw=«x1»",
    '{"newPassword2": «"a b"», "tokenForUpload": "«Zq7Lm2Xv9Rt4Kp8W»"}',
    "get(url, auth=('admin', «'swordfish'»)) or HTTPBasicAuth('admin', «'swordfish'»)",
    "tool --password «swordfish» --verbose",
    "tool --db-pass «'two words'» --client-secret «abc»",
    "Command '['tool', '--password', '«two words»', '--fast']' returned non-zero exit status 1.",
    "curl -u kim:«swordfish» https://shop.test",
    "['mysqldump', '-u', 'root', '-p«swordfish»', 'shop']",
    "docker login -u kim -p «swordfish» registry.test",
    "sqlcmd -U sa -P «swordfish» and keytool -storepass «swordfish»",
    "curl -U kim:«swordfish» or root:«swordfish»@/shop",
    '[{"name": "Authorization", "value": «"Custom abc"»}, {"name": "Accept", "value": "text"}]',
    "next=https%3A%2F%2Fa.test%3Ftoken%3D«abc»%26page%3D2",
    "https://books.test/search?ttbkey=«Zq7Lm2Xv9Rt4Kp8W»&q=a",
    "https://rates.test/latest.json?app_id=«9944b09199c62bcf9418ad84»&base=USD",
    "https://photos.test/?client_id=«Zq7Lm2Xv9Rt4Kp8W»&App-Code=«Zq7Lm2Xv9Rt4Kp8W»&applicationId=«9944b09199c62bcf»",
    "next=%2Fa%3Fappid%3D«9944b09199c62bcf»%26b%3D1 with {'app_id': '«9944b09199c62bcf»'}",
    "ALTER USER kim IDENTIFIED BY «'swordfish'»",
    "my token is «abc.def» and the pin is «4821»",
    "주문번호 20417, 카드 «4111111111111111»",
    "pay for the order «4111 1111 1111 1111»",
]
ORDINARY = [
    "The charging pin is broken on my Fit 5. The pin is bent, and the pin is 3.5mm long.",
    "My token is about to expire, my password is about to expire, and the cookie is delicious!",
    "주문번호 4111111111111111, 5500000000000004 배송 조회, 운송장 번호는 9001011234567입니다",
    'order #4111111111111111, {"order_id": "4111111111111111"}, 주문번호: 2026-1110-1234-5678',
    "https://github.test/a/b/commit/9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b",
    "https://api.test/v1/orders/0f8fad5b-d9cb-469f-a165-70867728950e?code=KR&design=flat",
    "https://docs.test/webhooks/getting-started-in-2026 and /v1/chat/completions",
    "https://shop.test/?app_id=42&client_id=web-shop&order_id=9944b09199c62bcf9418ad84",
    "mailto:kim@shop.test, git@github.test:a/b.git, at 10:30@home",
    "token_count=12 password_policy: strict project_key=SHOP auth: failed author=kim pass_rate=0.9",
    "idempotency_key=0f8fad5b-d9cb-469f-a165-70867728950e has_password_set: true",
    "use the --password flag; --password-file a.txt --max-tokens 100 --no-password shop --token --verbose",
    "docker run -p 8080:80 -u 1000:1000 shop; mkdir -p data",
    "GET /v1/GetOrderStatusByCustomerId, /v1/oauth2callbackhandler and /v1/0f8fad5b-d9cb-469f-a165-70867728950e",
    "at 10:30@room:101, after login use ssh -p 2222 host, then pip install -U torch:latest",
    "5$ or 10$, 20~25, ![x](y)",
    "Fit 5 costs 159,000 won (159000) on 2026-11-10 at 14:30:05.",
    "2026-11-10T09:00:00.123456+09:00",
    "from 20261110 to 20261112, or 2026.11.10",
    "150000-2000000 won",
    "in 2023 2024 2025 2026",
    "1000 2000 3000 4000",
    "prices 1590 1490 1390 1290",
    "아이디/비번 찾기 방법, id and password reset help",
    "I lost the password for order 2041789 on 2026-11-10, 159000won, JOB-123456",
    "I forgot my password. Slate11 stock?",
    "order 20417, JOB-12, E-1041, parcel 1234-5678-9012, phone 010-1234-5678",
    "barcode 8801234567890, ISBN 9788936434120",
    "at 1762732800000 ms, or 1762732800000000000 ns",
    "p = 0.4111111111111111",
    "trace a4111111111111111f0e9d8c7b6a5f4e",
    "abcd5678-1234-4234-8234-123456789012",
    "idempotency key: 7f3a9c1e5b2d4f60a1",
    "I forgot my password. Is a password reset possible?",
    "My password is wrong, the token is expired and authorization is pending.",
    "The secret is to wait longer.",
    "max_tokens=100, token limit 4096, token 1,000",
    "password 2026-11-10",
    "paid by card 2026-11-10 159000 won",
    "a task-management-system, a desk-lamp-2026 and scikit-learn",
    "the bearer of bad news; spin: 3; the key is patience",
    "https://example.test:8080/a?q=Fit5&monkey=1",
    "비밀번호를 잊어버렸어요. 비밀번호는 필수입니다. 비밀번호는 뭐야",
    "비밀번호를 5회 틀렸고 비밀번호는 8~16자입니다",
    "토큰이 만료되었습니다. 토큰 1000개, 암호화 2026-11-10",
    "카드 결제 159,000원, 2026년 11월 10일",
]


def typed(case):
    return case.replace("«", "").replace("»", "")


def expected(case):
    kept = [piece.rpartition("»")[2] for piece in case.split("«")]
    return MASK.join(kept)


@pytest.mark.parametrize("case", SECRETS)
def test_a_secret_is_masked_and_its_surroundings_stay(case):
    assert redact(typed(case)) == expected(case)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


SENTENCES = [
    "Prior authorization: approved",
    "Prior authorization: Approved 2026-11-10 for 3 visits",
    "Prior authorization: PA-20417, approved.",
    "Prior authorization: $1,200 approved. Token: 3 left. PIN: N/A",
    "Your password is unchanged.",
    "Your password was updated, and your passcode is up-to-date!",
    "**Password:** unchanged. Credentials: verified (2 of 2). Cookie: chocolate-chip",
    "비밀번호: 변경되지 않았습니다. 비밀번호는 동일입니다. 인증번호: 발송됨. 토큰: 3개입니다",
]


@pytest.mark.parametrize("text", SENTENCES)
def test_an_authors_sentence_stays_and_a_visitors_does_not(text):
    assert redact_wording(text) == text != redact(text)
    assert redact(say("text.message", message=bilingual(text, text))).values["message"] == bilingual(text, text)


def test_an_authors_sentence_keeps_no_secret_that_is_more_than_words():
    for case in SECRETS:
        for secret in re.findall(r"«([^»]*)»", case):
            is_words = re.fullmatch(r"[a-zA-Z가-힣 ,/:]{1,20}", secret) and f"=«{secret}»" not in case
            assert is_words or redact_wording(typed(case)).count(secret) < typed(case).count(secret), case


@pytest.mark.parametrize("name", ["DB_PASSWORD:", "client_secret:", "X-Api-Key:", "Authorization: Bearer"])
def test_a_setting_is_no_sentence_even_if_its_value_is_a_word(name):
    assert redact_wording(f"Use {name} postgres") == f"Use {name} {MASK}"


def test_an_authors_sentence_travels_as_typed():
    fact, question = SENTENCES[0], "My password is disabled, what now?"
    tools = {"a": {"fact": fact}, "b": {"fact": "Your password is hunter2"}}
    scenario = make_scenario({"story": "custom", "default_question": question, "tools": tools})
    trace = unpack(pack(run(scenario, listener=None)))
    for shown in (json.dumps(trace_as_json(trace)), dump_scenario(scenario), dump_scenario(trace.scenario)):
        assert fact in shown and question in shown and "hunter2" not in shown


def test_ids_stay_even_when_they_hold_a_run_of_digits():
    chance = random.Random(1)
    for _ in range(2_000):
        digits = "".join(chance.choices("0123456789" * 4 + "abcdef", k=31)) + "e"
        for text in (digits, digits[16:], str(uuid.UUID(digits))):
            assert redact(text) == text


def test_masking_twice_changes_nothing_more():
    chance = random.Random(2)
    cases = [typed(case) for case in SECRETS] + ORDINARY
    for _ in range(3_000):
        pieces = [case[chance.randrange(3) :] for case in chance.choices(cases, k=3)]
        once = redact(chance.choice(["", " ", ", ", "\n"]).join(pieces))
        assert redact(once) == once


@pytest.mark.parametrize("piece", PIECES)
def test_text_built_to_make_patterns_backtrack_is_masked_all_the_same(piece):
    assert "hunter2" not in redact(hard_text(piece, 1_000))


def test_secrets_are_found_at_any_depth():
    secret = "password=hunter2"
    nested = {
        "a": [(secret, {secret})],
        secret: Link(secret, "x"),
        "log": LogLine(0, 10, say("text.literal", text=secret)),
    }
    assert "hunter2" not in repr(redact(nested))
    assert isinstance(redact(nested)["log"], LogLine)
    assert nested["a"][0][0] == secret


def test_a_dict_key_can_give_its_value_away():
    arguments = {"db_password": "x", "Api-Key": 7, "비밀번호": "사과", "max_tokens": 100, "key": "stock"}
    assert list(redact(arguments).values()) == [MASK, MASK, MASK, 100, "stock"]


def test_a_card_number_without_quotes_is_masked_and_other_numbers_stay():
    numbers = [4111111111111111, 159_000, 1762732800000, 0.5, 10**5000]
    assert redact(numbers) == [MASK, *numbers[1:]]


def test_a_header_kept_as_a_pair_is_masked():
    assert redact([["Authorization", "plainz"], ["Accept", "text"]]) == [["Authorization", MASK], ["Accept", "text"]]
    listed = [{"name": "Authorization", "value": "plainz"}, {"key": "Accept", "value": "text"}]
    assert [entry["value"] for entry in redact(listed)] == [MASK, "text"]
    assert redact({b"cookie": b"a=b"}) == {b"cookie": MASK}


def test_a_field_is_judged_by_the_words_of_its_name():
    key = "Zq7Lm2Xv9Rt4Kp8W"
    secret = {"auth": ("kim", "x"), "password2": "x", "cookies": {"a": "b"}, "X-Auth": f"Custom {key}", "mapKey": key}
    plain = {"auth": None, "token_type": "bearer", "sort_key": key, "issue_key": "SHOP-1", "주문번호": 4111111111111111}
    assert (set(redact(secret).values()), redact(plain)) == ({MASK}, plain)


def test_a_list_of_arguments():
    command = ["tool", "--port", 5432, "--password", "two words", "-u", "kim:swordfish", "--fast"]
    assert redact(command) == ["tool", "--port", 5432, "--password", MASK, "-u", MASK, "--fast"]
