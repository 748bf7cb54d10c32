"""The formats of the web, as plain functions over text and bytes."""
