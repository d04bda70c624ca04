"""What becomes of an order, from the customer's yes to its delivery."""
