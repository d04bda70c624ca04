"""The page behind an order's link, and the payment providers' notices."""
