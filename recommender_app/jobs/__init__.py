"""The long jobs, as plain functions that commands and Celery tasks share."""
