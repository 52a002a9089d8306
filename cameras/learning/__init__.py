"""Learning on site: staff verdicts as labels, and the models that replace the shipped one."""
