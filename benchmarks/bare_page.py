"""The yardstick for `full_room`: what Streamlit itself costs for a dozen sliders and a button."""

import streamlit as st

values = [st.slider(f"Slider {number}", 0, 100, 50) for number in range(12)]
if st.button("Run", key="run"):
    st.text(str(sum(values)))
