"""Ads, tagged or not, in every format that is read or written."""
