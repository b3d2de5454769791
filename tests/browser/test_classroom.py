import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import PHONE, press, settle, widget
from tests.support.server import running_app


def join_by_link(visit, address, code, **options):
    page = visit(f"{address}/lessons?class={code.replace(' ', '')}", viewport=PHONE, **options)
    press(page, "class-join")
    return page


def tallies(page, letter):
    return page.locator(".closed-choices li").nth("ABCD".index(letter)).locator(".tally")


def try_with(page, *values):
    for index, value in enumerate(values):
        widget(page, f"challenge-control-{index}").get_by_text(value, exact=True).click()
    press(page, "challenge-try")


def test_a_teacher_and_three_students_vote_reveal_outlast_a_restart_and_pass_a_challenge(visit, tmp_path):
    with running_app(tmp_path) as address:
        teacher = visit(f"{address}/lessons?lesson=two-layers")
        press(teacher, "class-menu")
        press(teacher, "class-start")
        expect(teacher.locator(".invitation")).to_contain_text("only this computer can reach the app")
        code = teacher.locator(".invitation .code").inner_text()
        assert teacher.url == f"{address}/lessons"

        ann, ben = join_by_link(visit, address, code), visit(f"{address}/lessons", locale="ko-KR")
        press(ben, "class-menu")
        for typed in ("12", code):
            widget(ben, "class-code").get_by_role("textbox").fill(typed)
            press(ben, "class-join")
            expect(ben.get_by_text("숫자 6자리")).to_have_count(int(typed != code))
        expect(teacher.locator(".invitation")).to_contain_text("2 students have joined")
        press(teacher, "class-to-lesson")

        second_tab = ann.context.new_page()
        second_tab.goto(f"{address}/lessons")
        expect(widget(second_tab, "class-bar")).to_contain_text(code)
        press(ann, "predict-A")
        press(second_tab, "predict-B")
        expect(second_tab.locator(".mine strong")).to_have_text("A")
        second_tab.close()
        press(ben, "predict-D")
        expect(widget(teacher, "class-poll")).to_contain_text("2 of 2 have answered")
        for page in (teacher, ann):
            expect(page.locator(".tally")).to_have_count(0)
        press(teacher, "class-reveal")
        for page in (teacher, ann):
            expect(tallies(page, "A")).to_have_text("1 (50%)")

    for page in (teacher, ann):
        expect(page.locator(".offline")).to_contain_text("Connection lost")

    with running_app(tmp_path, port=int(address.rpartition(":")[2])):
        ben.reload()
        expect(ben.locator(".mine strong")).to_have_text("D")
        expect(teacher.locator(".offline")).to_have_count(0)
        teacher.wait_for_timeout(1_000)
        settle(teacher)
        press(teacher, "class-ask-again")
        for page in (ann, ben):
            press(page, "predict-D")
        expect(widget(teacher, "class-poll")).to_contain_text("Second vote · 2 of 2")
        press(teacher, "class-reveal")
        expect(tallies(teacher, "D")).to_have_text(["First vote 1 (50%)", "Second vote 2 (100%)"])

        press(ben, "class-roam")
        press(ben, "lesson-next")
        widget(teacher, "lesson-step").get_by_text("Answer").click()
        expect(ann.locator(".verdict")).to_contain_text("Your prediction was right")
        late = join_by_link(visit, address, code)
        expect(late.locator(".verdict")).to_have_count(0)
        press(late, "predict-B")
        expect(late.locator(".verdict")).to_contain_text("You predicted B")
        expect(ben.get_by_role("heading", level=1)).not_to_contain_text("두 계층")
        press(ben, "class-roam")
        expect(ben.locator(".verdict")).to_contain_text("예측이 맞았습니다")

        press(teacher, "class-teacher-menu")
        press(teacher, "class-summary")
        expect(teacher.get_by_role("cell")).to_have_text(["1 of 2 wrong (50%)", "1 of 3 wrong (33%)"])
        with teacher.expect_download() as download:
            press(teacher, "class-csv")
        rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
        assert "".join(row["votes"] for row in rows) == "1001" + "0102"

        press(teacher, "lesson-challenges")
        expect(ann.get_by_role("heading", name="Exercises")).to_be_visible()
        press(teacher, "challenge-begin-1")
        expect(teacher.locator(".passes")).to_have_text("0 of 3 have passed")
        press(late, "challenge-hint")
        press(late, "challenge-try")
        expect(late.locator(".challenge-verdict")).to_contain_text("Not yet")
        expect(widget(late, "player-challenge")).to_contain_text("Parcel service")
        for page in (ann, ben):
            try_with(page, "3", "2", "2")
            expect(page.locator(".challenge-verdict.passed")).to_be_visible()
        press(ann, "challenge-try")
        expect(teacher.locator(".passes")).to_have_text("2 of 3 have passed")
        for page in (ann, late):
            page.reload()
        expect(ann.locator(".challenge-verdict")).to_contain_text("Cost: 4.0 tool calls")
        expect(late.locator(".hints p")).to_have_count(1)
        press(teacher, "class-teacher-menu")
        press(teacher, "class-summary")
        expect(teacher.get_by_role("row", name="Outlast the outage")).to_contain_text("2 of 3")

        press(teacher, "class-teacher-menu")
        teacher.get_by_text("End the class").click()
        press(teacher, "class-delete")
        expect(ann.get_by_text("no longer in a class")).to_be_visible()
