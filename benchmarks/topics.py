"""Topics for the benchmark of focused crawling. The words were chosen by a language model, from each label alone."""

# Parts of the encyclopedia's labels. The weights of the focus were fitted on these, on the chapters of the PostgreSQL
# manual below and, for use with a model, also on the ground's own twelve topics.
FITTED = {
    "subject.Art": "art, painting and sculpture",
    "Business_Studies": "business, economics and companies",
    "Politics_and_government": "politics and government",
    "Technology.Architecture": "architecture and buildings",
    "Computer_and_Video_games": "video games",
    "Everyday_life.Films": "films",
    "Food_and_agriculture": "food and agriculture",
    "Climate_and_the_Weather": "climate and weather",
    "Geography_of_Great_Britain": "places in England, Scotland and Wales",
    "Geology_and_geophysics": "geology, rocks and minerals",
    "Geography.Storms": "hurricanes and tropical storms",
    "Ancient_History": "ancient history and mythology",
    "Military_History_and_War": "wars and battles",
    "literature.Languages": "languages",
    "USA_Presidents": "presidents of the United States",
    "Writers_and_critics": "writers, poets and novelists",
    "Insects_Reptiles_and_Fish": "insects, reptiles and fish",
    "Chemical_compounds": "chemical compounds",
    "General_Physics": "physics",
    "People.Philosophers": "philosophers",
    "African_Geography": "geography of Africa",
    "Everyday_life.Television": "television series",
    "Air_and_Sea_transport": "ships and aircraft",
    "Poetry_and_Opera": "poetry and opera",
}
# Nothing was fitted or chosen on these.
HELD_OUT = {
    "Citizenship.Law": "law and courts",
    "Citizenship.Environment": "environment, pollution and conservation",
    "Technology.Engineering": "engineering, engines and machines",
    "Road_transport": "cars and road transport",
    "Everyday_life.Cartoons": "cartoons and comics",
    "Everyday_life.Games": "board games and card games",
    "Everyday_life.Sports": "sports",
    "Oceania_Australasia": "Australia, New Zealand and the Pacific islands",
    "South_American_Geography": "South America and Central America",
    "Natural_Disasters": "natural disasters: earthquakes, floods and tsunamis",
    "World_War_II": "World War II",
    "literature.Novels": "novels",
    "literature.Theatre": "theatre and plays",
    "People.Artists": "painters and artists",
    "Monarchs_of_Great_Britain": "kings and queens of England",
    "Performers_and_composers": "composers, singers and bands",
    "General_Biology": "biology: cells, genes and evolution",
    "Space_transport": "spacecraft and space flight",
}
# Chapters of manuals, by their first pages. These sites have menus, indexes and links named "Next".
POSTGRES_FITTED = {
    "libpq.html": "libpq, the C client library",
    "client-authentication.html": "client authentication",
    "catalogs.html": "system catalogs",
    "logical-replication.html": "logical replication",
    "textsearch.html": "full text search",
    "ecpg.html": "embedded SQL in C",
    "datatype.html": "data types",
    "indexes.html": "indexes",
    "functions.html": "functions and operators",
    "runtime-config.html": "server configuration",
}
PYTHON_HELD_OUT = {
    "library/internet.html": "internet protocols: HTTP, FTP and mail",
    "library/filesys.html": "files and directories",
    "library/asyncio.html": "asynchronous I/O",
    "library/email.html": "email messages",
    "library/tk.html": "graphical user interfaces",
    "library/concurrency.html": "concurrency, threads and processes",
    "library/markup.html": "XML and HTML parsing",
    "library/modules.html": "importing modules",
}
