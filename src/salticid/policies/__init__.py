"""The policies that come with Salticid."""
