"""Folders on disk or in S3, and the step results that they hold."""
