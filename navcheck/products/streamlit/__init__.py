"""Streamlit apps whose widgets have `bind="query-params"`."""

from navcheck.products.base import Product
from navcheck.products.streamlit.links import StreamlitLinks
from navcheck.products.streamlit.page import PAGE

STARTER = """\
base_url = "http://127.0.0.1:{port}"
# navcheck starts and stops the app; put your own script in place of streamlit_app.py.
# A link reaches only a widget that has a key and bind="query-params".
start = [
  "streamlit", "run", "streamlit_app.py", "--server.port", "{port}", "--server.address", "127.0.0.1",
  "--browser.serverAddress", "127.0.0.1", "--server.headless", "true", "--browser.gatherUsageStats", "false",
]
"""

PRODUCT = Product(name="streamlit", links=StreamlitLinks(), page=PAGE, health_path="/_stcore/health", starter=STARTER)
