"""Focused crawling: how relevant a page is, and which link promises most.

policy                        scores each page, gives its links their clues, and ranks links by those: start here
excerpt, mentions             what is read of a page, less its host's `boilerplate`, and of each link on it
relevance                     a page's score, from these signals:
wording, vocabulary, meaning  the topic's own words, those learned by naive Bayes, and sentence embeddings
country                       where a page is from
thesaurus                     widens a topic, and puts pages under concepts
link_tally, link_scorer       add up what pages say of a link, and turn that into its chance of being relevant
harvest                       whether the crawl has run dry
importance                    PageRank, with a topic or alone

`engine/focus/` runs the model, saves what is learned, and keeps the queue in order.
"""
