"""Building the site index: listing the domains that are due, and having the workers read them."""
