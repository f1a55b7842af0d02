"""The Case page: from three tables to an LR, its sensitivity and its reports."""
