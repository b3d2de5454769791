"""The yardstick for `full_room`: what Streamlit itself costs for a dozen sliders and a button.

It runs under the project's Streamlit settings, and its garbage collector is tuned as ours is.
"""

import sys
from pathlib import Path

import streamlit as st

# Streamlit puts only a script's own folder on the path.
if (root := str(Path(__file__).parents[1])) not in sys.path:
    sys.path.append(root)

from pages.ui.rush import note_click, tune_garbage_collection

tune_garbage_collection()
note_click()
values = [st.slider(f"Slider {number}", 0, 100, 50, key=f"tool{number}-probability") for number in range(12)]
st.button("Run", key="run")
st.text(str(sum(values)))
