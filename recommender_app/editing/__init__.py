"""What editors can do with pages and rules. The admins of Django and Wagtail are both doors to this."""
