"""What jobs and serving share: builds, rules, views and the list of strategies."""
