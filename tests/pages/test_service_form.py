from streamlit.testing.v1 import AppTest

from engine.scenario import parse_scenario


def form():
    import streamlit as st

    from engine.scenario import dump_scenario
    from pages.ui import session
    from pages.ui.playground.fields import Fields, fault_fields
    from pages.ui.widgets import show_refusal

    fault_fields(Fields("web", ("tools", "search_web")), session.scenario().tool("search_web"))
    show_refusal()
    st.code(dump_scenario(session.scenario()))


def test_every_key_of_a_real_service_can_be_typed_and_taken_back():
    app = AppTest.from_function(form, default_timeout=60).run()

    def type_in(label, text):
        next(box for box in app.text_input if box.label == label).set_value(text).run()
        return parse_scenario(app.code[0].value).tool("search_web")

    app.toggle[0].set_value(True).run()
    assert type_in("Mix of failures", "Rate limit 70%, refusal = 30").failure_mix == {"rate_limit": 70, "refusal": 30}
    assert type_in("Latency percentiles (s)", "p50 200 ms, p99: 2,5").latency_percentiles == {"p50": 0.2, "p99": 2.5}
    assert type_in("Time to fail (s): Rate limit", "0,04").failure_latency == {"rate_limit": 0.04}
    assert not app.selectbox and "Latency (s)" not in [box.label for box in app.text_input]
    app.toggle[-1].set_value(True).run()
    assert type_in("Length of an outage (s)", "p50 2, p90 20").outages.lasting == {"p50": 2, "p90": 20}
    assert type_in("Mix of failures", "gremlins 2").failure_mix == {"rate_limit": 70, "refusal": 30}
    assert "gremlins" in app.get("html")[-1].proto.body
    assert type_in("Mix of failures", "").failure_mix is None and app.selectbox
