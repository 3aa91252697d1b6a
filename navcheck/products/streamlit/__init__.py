"""Streamlit apps whose widgets have `bind="query-params"`."""

from pathlib import Path

from navcheck.products.base import PageReader, Product
from navcheck.products.streamlit.links import StreamlitLinks

STARTER = """\
base_url = "http://127.0.0.1:{port}"
# navcheck starts and stops the app; put your own script in place of streamlit_app.py.
# A link reaches only a widget that has a key and bind="query-params".
start = [
  "streamlit", "run", "streamlit_app.py", "--server.port", "{port}", "--server.address", "127.0.0.1",
  "--browser.serverAddress", "127.0.0.1", "--server.headless", "true", "--browser.gatherUsageStats", "false",
]
"""

FURNITURE = (
    "stHeader",
    "stSidebarNav",
    "stElementToolbar",
    "stToast",
    "stSelectbox",
    "stMultiSelect",
    "stRadio",
    "stButtonGroup",
    "stCheckbox",
    "stSlider",
    "stTextInput",
    "stTextArea",
    "stNumberInput",
    "stDateInput",
    "stTimeInput",
    "stDateTimeInput",
    "stColorPicker",
    "stFeedback",
    "stPagination",
)

PAGE = PageReader(
    module=Path(__file__).with_name("page.js"),
    not_data=", ".join(f"[data-testid={name}]" for name in FURNITURE),
)

PRODUCT = Product(name="streamlit", links=StreamlitLinks(), page=PAGE, health_path="/_stcore/health", starter=STARTER)
