"""How to read a Streamlit app's pages."""

from pathlib import Path

from navcheck.products.base import PageReader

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
