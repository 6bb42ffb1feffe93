"""Measurements that belong to one kind of imaging."""
