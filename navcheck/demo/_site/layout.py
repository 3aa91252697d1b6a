"""What each dashboard measures, and how it looks. The catalog says what it can be filtered by."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    measure: str
    rows: str  # what one row of data is, in the plural
    typical: int  # the size of the measure in an ordinary row
    group: str  # what the first table is broken down by
    money: bool = True
    canvas: bool = False

    @property
    def unit(self) -> str:
        return "$" if self.money else ""


GROUPS = {
    "Team": ["Atlas", "Beacon", "Compass", "Delta", "Ember"],
    "Industry": ["Software", "Manufacturing", "Logistics", "Education", "Media"],
    "Payment": ["Card", "Bank transfer", "Invoice", "Wallet", "Voucher"],
    "Reason": ["Price", "Missing feature", "Switched vendor", "Low use", "Closed down"],
    "Contact": ["Web form", "Chat", "Phone", "Mail", "In the app"],
    "Device": ["Desktop", "Phone", "Tablet", "API", "Kiosk"],
}

LAYOUTS = {
    "renewal-risk": Layout("Value at risk", "Contracts", 3200, "Reason"),
    "renewal-forecast": Layout("Expected value", "Contracts", 5400, "Industry"),
    "revenue-overview": Layout("Revenue", "Invoices", 2100, "Payment"),
    "revenue-by-region": Layout("Revenue", "Invoices", 2100, "Industry"),
    "revenue-by-product": Layout("Revenue", "Invoices", 2100, "Team"),
    "customer-health": Layout("Annual value", "Accounts", 4800, "Industry"),
    "customer-profile": Layout("Billed", "Orders", 900, "Payment"),
    "customer-churn": Layout("Lost revenue", "Cancellations", 350, "Reason"),
    "support-tickets": Layout("Minutes of work", "Tickets", 45, "Contact", money=False),
    "support-sla": Layout("Minutes waited", "Responses", 25, "Contact", money=False, canvas=True),
    "sales-pipeline": Layout("Open value", "Deals", 40000, "Industry"),
    "sales-discounts": Layout("Discount given", "Deals", 1500, "Industry"),
    "store-sales": Layout("Takings", "Sales", 140, "Payment"),
    "product-usage": Layout("Sessions", "Workspaces", 220, "Device", money=False),
    "campaign-performance": Layout("Leads", "Placements", 30, "Device", money=False),
}

# Where a variable's control is not the plainest one for its type.
CONTROLS = {
    "risk": "radios",
    "segment": "radios",
    "regions": "checkboxes",
    "priorities": "checkboxes",
    "channels": "checkboxes",
    "store": "text",
    "min_probability": "slider",
    "auto_renew": "yes_no",
}
