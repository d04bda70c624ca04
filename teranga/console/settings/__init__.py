"""The pages on which an owner opens her shop, and sets it up."""
