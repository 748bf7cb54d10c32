<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:salticid:demo</id>
<title>A field guide to jumping spiders</title>
<updated>2026-01-01T00:00:00Z</updated>
<entry><id>urn:salticid:demo:glossary</id><title>Glossary</title><link href="/glossary.html"/><updated>2026-01-01T00:00:00Z</updated></entry>
</feed>
