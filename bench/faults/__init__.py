"""Kills the product's processes while it works, and then checks that nothing was lost."""
