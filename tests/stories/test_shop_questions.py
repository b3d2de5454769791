import pytest

from engine.agent import ToolCall, run
from engine.stories import story_of
from engine.text import render
from tests.support.scenarios import FakeModel, always, answer, ask, ids, scenario

EVERYTHING = ["market", "stock", "battery", "price"]


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_shops_own_question_needs_all_four_workers_and_computes_its_figures(language):
    trace = run(scenario(language=language))
    assert (trace.outcome, ids(trace.items)) == ("complete", EVERYTHING)
    assert ids(trace.answer.recommendations) == ["reorder", "battery_note", "competitor_response"]
    for figure in ("50,000", "300,000", "27", "18", "159,000", "4.8"):
        assert figure in answer(trace)


@pytest.mark.parametrize(
    ("question", "items"),
    [
        ("How many Fit 5 are in stock?", ["stock"]),
        ("how many fit5s do we have left", ["stock"]),
        ("How much is left in stock of the FIT-5?", ["stock"]),
        ("Should we order more Fit 5?", ["stock"]),
        ("How much is the Fit five, and is it in stock?", ["stock", "price"]),
        ("What do you charge for the Fit 5?", ["price"]),
        ("How long does the Fit 5 last?", ["battery"]),
        ("How much battery does the Fit 5's GPS use?", ["battery"]),
        ("Fit 5 market price", ["market"]),
        ("What are competitors charging for the Fit 5?", ["market"]),
        ("Fit 5 있어요?", ["stock"]),
        ("Tell me about Fit 5", EVERYTHING),
        ("Tell me about the Fit 5 battery", ["battery"]),
        ("How should we respond on the Fit 5?", EVERYTHING),
        ("Ｆｉｔ　５ stock", ["stock"]),
        ("핏5 재고 얼마야?", ["stock"]),
        ("Fit5몇개 남았어요", ["stock"]),
        ("핏 5 얼마예요?", ["price"]),
        ("Fit 5는 얼마고 재고는 있어?", ["stock", "price"]),
        ("핏5 얼마나 오래 가?", ["battery"]),
        ("Fit 5 배터리 얼마나 가요?", ["battery"]),
        ("Fit 5의 시장 가격이 얼마죠", ["market"]),
        ("Fit 5에 대해 알려줘", EVERYTHING),
    ],
)
def test_only_the_workers_that_the_words_call_for_are_asked(question, items):
    trace = ask(question)
    assert (ids(trace.items), trace.outcome) == (items, "complete")


@pytest.mark.parametrize(
    ("question", "figures"),
    [
        ("Pulse 2 stock and price?", ["18 in stock", "Order 22 more", "49,000"]),
        ("Are any halo rings in stock?", ["6 in stock", "Order 4 more"]),
        ("웨이브버즈 재고", ["120 in stock", "Order no more"]),
        ("핏5 말고 핏3 가격", ["89,000"]),
        ("Not the Fit 5, the Fit 3: what does it cost?", ["89,000"]),
        ("Boom 4 stock", ["0 in stock", "Order 25 more"]),
        ("How should we respond on the Slate 11?", ["240,000", "12 hours", "429,000"]),
    ],
)
def test_another_product_gets_its_own_figures(question, figures):
    text = answer(ask(question)).replace(question, "")
    assert [figure for figure in figures if figure not in text] == []
    assert "Fit 5" not in text


@pytest.mark.parametrize(
    "question",
    [
        "How many Fit 9 are in stock?",
        "Fit 50 price",
        "Fit 5 Pro price",
        "Fit 5+ stock",
        "Galaxy Fit 3 price",
        "갤럭시핏3 가격",
        "아이폰 재고 있어요?",
        "What is the warranty on an Apple Watch?",
        "What is the price of benefit 5?",
        "How many are in stock?",
        "What does the Fit 5 charger cost?",
        "핏5용 스트랩 가격",
        "핏5 말고 아이폰 재고",
    ],
)
def test_an_unknown_product_is_said_to_be_unknown(question):
    trace = ask(question)
    assert (trace.outcome, trace.plan, trace.items) == ("none", [], [])
    assert "names no product" in answer(trace) and "Trek 8" in answer(trace)


@pytest.mark.parametrize(
    "question",
    [
        "What's the weather?",
        "Is the Fit 5 waterproof?",
        "How much does the Fit 5 weigh?",
        "How much is shipping for the Fit 5?",
        "How many Fit 5 did we sell last week?",
        "핏5 배송비 얼마예요?",
        "핏5 무게가 얼마예요?",
        "오늘 점심 뭐 먹지",
        "?",
    ],
)
def test_a_question_that_cannot_be_placed_gets_an_offer_and_no_figures(question):
    text = answer(ask(question))
    assert "did not understand" in text and "can answer" in text and "159,000" not in text


def test_a_failed_planner_does_not_turn_an_unknown_product_into_the_fit_5():
    trace = ask("How many Fit 9 are in stock?", planner=always("connection"))
    assert len(trace.plan) == 4 and {item.reason for item in trace.items} == {"not_looked_up"}


def test_of_two_products_the_first_is_answered_and_the_answer_says_so():
    text = answer(ask("Stock of the Leaf 6 and the Fit 3?"))
    assert "22 in stock" in text and "ask separately about: Fit 3" in text


def test_the_answer_says_what_a_typed_question_was_taken_to_ask():
    half_known = "Fit 5 stock and price, and is it waterproof?"
    assert "about stock and our price (Fit 5)." in answer(ask(half_known))
    assert "is not answered: “and is it waterproof?”" in answer(ask(half_known))
    assert ask("Fit 5 stock", planner=always("bug")).answer.notice is None
    assert run(scenario()).answer.notice is None


def test_a_policy_needs_no_product_and_makes_no_battery_note():
    trace = ask("What is the return policy?")
    assert "14 days" in answer(trace) and "12 months" not in answer(trace)
    assert trace.answer.recommendations == []


def test_the_price_story_looks_up_the_catalogue_then_the_web_and_nothing_else():
    trace = ask("트렉 8 가격", "price")
    assert [row.target for row in trace.rows if row.layer == "tool"] == ["get_product_info", "search_web"]
    assert "329,000" in answer(trace)
    assert ask("Fit 5 stock?", "price").items == []


@pytest.mark.parametrize(
    "question",
    [
        "Is the Fit 5 in stock?",
        "Do you have the Fit 5?",
        "What's the Fit 5's price?",
        "How much does the Fit 5 cost?",
        "Hi! Can you tell me how many Fit 5 we have in stock right now?",
        "Is Fit 5 sold out?",
        "Do we need to reorder the Fit 5?",
        "How good is the battery life on the Fit 5?",
        "What are other stores selling the Fit 5 for?",
        "Is our Fit 5 price competitive?",
        "Can I return my Fit 5?",
        "How long is the warranty?",
        "What is the Fit 5 rated?",
        "Give me an overview of the Halo Ring",
        "How many days does the Fit 5 last on a charge?",
        "Are we running low on Wave Buds?",
        "Fit 5 price please",
        "What is the refund policy?",
        "How is the Fit 5 doing?",
        "Is the Fit 5 cheaper elsewhere?",
        "What should we do about the Fit 5?",
        "What's the stock level for the Fit 5 smartwatch?",
        "How many units of Fit 5 are available?",
        "Check Fit 5 inventory",
        "What's the going market rate for Fit 5?",
        "핏5 재고 있나요?",
        "핏5 가격 알려줘",
        "Fit 5 재고 몇 개 남았어요?",
        "핏5 배터리 며칠 가요?",
        "핏5 경쟁 제품 가격은?",
        "반품 가능한가요?",
        "보증 기간이 얼마나 되나요?",
        "핏5 품절인가요?",
        "핏5 발주해야 하나요?",
        "핏5 어때?",
        "핏5 평점 어때요",
        "핏5 재고랑 가격 좀 알려주세요",
        "핏5 한 번 충전하면 얼마나 가?",
        "핏5 다른 데서는 얼마예요?",
        "환불 정책 알려줘",
        "핏5 얼마에 팔아요?",
        "핏5 가격이 어떻게 되나요?",
        "Fit 5 시장 동향과 재고를 조사해서 대응 방안을 알려줘",
        "핏5 재고 현황 보여줘",
    ],
)
def test_a_question_in_everyday_words_is_answered_in_full(question):
    trace = ask(question)
    assert trace.outcome == "complete" and "not understood" not in answer(trace)


@pytest.mark.parametrize(
    "question",
    [
        "What was the Fit 5's price last year?",
        "Fit 5 stock in Busan",
        "In Busan, how many Fit 5 are in stock?",
        "Change the Fit 5 price to 100",
        "Has my refund been paid?",
        "When will the Fit 5 be restocked?",
        "Refund my Fit 5",
        "Reorder the Fit 5",
        "Fit 5 price in dollars",
        "Fit 5 battery price",
        "How much does a Fit 5 repair cost?",
        "How long does the Fit 5 take to charge?",
        "Why is the Fit 5 so expensive?",
        "How many black Fit 5 are in stock?",
        "What does a used Fit 5 cost?",
        "Is the Fit 5 battery replaceable?",
        "How much is the Fit 5 battery?",
        "What is your privacy policy?",
        "Fit 5 stock tomorrow",
        "Where is my return?",
        "What is our cost price for Fit 5?",
        "Fit 5 market share",
        "How many Fit 5 do competitors have in stock?",
        "How many returns does the Fit 5 have?",
        "How many Fit 5 do we sell?",
        "How much is the Fit 5 warranty?",
        "What is the status of your refunds?",
        "핏5 경쟁사 재고",
        "핏5 리뷰 몇 개야?",
        "핏5 환불해줘",
        "핏5 작년 가격",
        "부산 매장 핏5 재고",
        "핏5 언제 입고돼요?",
        "핏5 가격 내려줘",
        "핏5 중고 가격",
        "핏5 배터리 교체 비용",
        "핏5 발주해줘",
        "환불 됐나요?",
        "핏5 충전 시간",
        "핏5 수리비 얼마예요",
        "핏5 할인 가격",
        "핏5 배터리 얼마예요?",
        "개인정보 정책",
    ],
)
def test_a_word_that_may_change_the_question_confirms_nothing_even_if_the_planner_fails(question):
    assert ask(question).items == ask(question, "price").items == []
    assert ask(question, planner=always("bug")).outcome == "none"


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("story", ["shop", "price", "leave"])
def test_every_question_on_offer_is_understood(story, language):
    for question in story_of(scenario(story=story)).questions:
        trace = ask(render(question, language), story, language=language)
        assert trace.items and trace.answer.notice is None
        assert {item.reason for item in trace.items} <= {None, "refused"}


def test_another_model_can_confirm_what_the_script_did_not_understand():
    model = FakeModel(["policy_officer"], [ToolCall("search_docs", {"query": "Fit 5 warranty"})])
    trace = model.run(question="Would the Fit 5 warranty survive a swim?")
    assert (trace.outcome, render(trace.items[0].label, "en")) == ("complete", "Warranty")
