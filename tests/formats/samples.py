"""One small file of each layout, written from the formats' specifications."""

import gzip


def warc_record(kind, url, block, content_type="application/http; msgtype=response", extra=""):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{extra}"
        f"Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def response(url, body, status="200 OK", headers="Content-Type: text/html", extra=""):
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    return warc_record("response", url, block, extra=extra)


def page(title, text):
    return (
        f"<html><head><title>{title}</title><style>p {{}}</style></head>"
        f"<body><script>var x = '<p>';</script><!-- note --><p>{text}</p></body></html>"
    )


FLU, COLD = ("007", "Flu", "Fièvre, cough"), ("a#2", "Cold", 'A "runny" nose')
DOCUMENTS = {
    "beir.jsonl": '{"_id": "007", "title": "Flu", "text": "Fièvre, cough", "metadata": {}}\n'
    '{"_id": "a#2", "title": "Cold", "text": "A \\"runny\\" nose"}\n',
    "array.json": '[{"ID": "007", "Title": "Flu", "Contents": "Fièvre, cough"},\n'
    ' {"doc_id": " a#2 ", "title": "Cold", "body": ["A \\"runny\\" nose"]}]',
    "plain.tsv": '007\tFlu\tFièvre, cough\na#2\tCold\tA "runny" nose\n',
    "marco.tsv": '007\thttp://a\tFlu\tFièvre, cough\na#2\thttp://b\tCold\tA "runny" nose\n',
    "passages.tsv": 'id\ttext\ttitle\n007\t"Fièvre, cough"\tFlu\na#2\t"A ""runny"" nose"\tCold\n',
    "comma.csv": 'DocID,Title,Text,Year\n007,Flu,"Fièvre, cough",1\na#2,Cold,"A ""runny"" nose",\n',
    "excel.csv": "\ufeffsep=;\r\nMy documents;;\r\n;;\r\nID;TITLE;TEXT\r\n007;Flu;Fièvre, cough\r\n"
    ';;\r\na#2;Cold;"A ""runny"" nose"\r\n',
    "newswire": "<DOC>\n<DOCNO> 007 </DOCNO>\n<DOCID>9</DOCID><HEADLINE><P>Flu</P></HEADLINE>\n"
    "<TEXT>\nFi&egrave;vre, cough\n</TEXT>\n</DOC><DOC><DOCNO>a#2</DOCNO><HEAD>Cold</HEAD>"
    'A "runny" nose</DOC>',
    "trecweb": "".join(
        f"<DOC>\n<DOCNO>{id}</DOCNO>\n<DOCHDR>\nhttp://a.example/\nHTTP/1.1 200 OK\n</DOCHDR>\n"
        f"{page(title, text)}\n</DOC>\n"
        for id, title, text in (FLU, COLD)
    ),
    "clef.dat": "".join(
        f"#UID:{id}\n#DATE:201209\n#URL:http://a.example/\n#CONTENT:\n{page(title, text)}\n#EOR\n\n"
        for id, title, text in (FLU, COLD)
    ),
    "pubmed.xml": '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n'
    "<PubmedArticleSet>"
    + "".join(
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{id}</PMID><Article><ArticleTitle>'
        f"<i>{title}</i></ArticleTitle><Abstract><AbstractText>{text}</AbstractText></Abstract>"
        "</Article><CommentsCorrections><PMID>5</PMID></CommentsCorrections></MedlineCitation>"
        "</PubmedArticle>\n"
        for id, title, text in (FLU, COLD)
    )
    + "</PubmedArticleSet>",
    "crawl.warc": response(
        "http://a.example/",
        page(*FLU[1:]).encode("cp1252"),
        headers="Content-Type: text/html; charset=ISO-8859-1",
        extra="WARC-TREC-ID: 007\r\n",
    )
    + response("http://a.example/gone", b"<p>Not found", status="404 Not Found")
    + response("http://a.example/a.png", b"\x89PNG", headers="Content-Type: image/png")
    + response(
        "http://b.example/",
        gzip.compress(page(*COLD[1:]).encode(), mtime=0),
        headers="Content-Type: text/html\r\nContent-Encoding: gzip",
        extra="WARC-TREC-ID: a#2\r\n",
    ),
}

QUERIES = {"007": 'cold & "flu", akutní', "7": "dose <5 mg"}
TOPICS = {
    "plain.tsv": '007\tcold & "flu", akutní\n7\tdose <5 mg',
    "padded.tsv": '\ufeff 007 \t cold & "flu", akutní\t\r\n\r\n\t\t\r\n7\tdose <5 mg\r\n',
    "mac.tsv": '007\tcold & "flu", akutní\r7\tdose <5 mg\r',
    "titled.tsv": 'Health queries\n\n007\tcold & "flu", akutní\n7\tdose <5 mg\n',
    "exported.tsv": '# Exported: 2024-01-02\n# Rows: 2\n007\tcold & "flu", akutní\n7\tdose <5 mg',
    "fenced.txt": '```tsv\n007\tcold & "flu", akutní\n7\tdose <5 mg\n```\n',
    "excel.tsv": 'Query\tQID\n"cold & ""flu"", akutní"\t007\ndose <5 mg\t7\n',
    "quoted.tsv": '"007"\t"cold &\n""flu"", akutní"\n"7"\t"dose <5 mg"\n',
    "comma.csv": '007,"cold & ""flu"", akutní"\n7,dose <5 mg\n',
    "typed.csv": 'id, dotaz\n007, cold & "flu", akutní\n7, dose <5 mg\n',
    "semicolon.csv": '007;cold & "flu", akutní\n7;dose <5 mg\n',
    "beir.jsonl": '{"_id": "007", "text": "cold & \\"flu\\", akutní", "metadata": {}}\n'
    '{"_id": 7, "text": "dose <5 mg"}\n',
    "trec": '<top>\n<num> Number: 007\n<title> Topic: cold & "flu",\nakutní\n<desc> Description:\n'
    "more\n</top>\n<top><num>7<title>dose <5 mg</top>",
    "clef.txt": '<top><num>007</num><query>cold & "flu", akutní</query><tranlation>x<\\translation>'
    "</top><top><num>7</num><query>dose <5 mg</qeury></top>",
    "ehealth.xml": '<queries><query><id>007</id><title>cold &amp; <b>"flu"</b>, akutn&#237;</title>'
    "</query><!-- <query><id>8</id></query> --><query><id>7</id>"
    "<title><![CDATA[dose <5 mg]]></title></query></queries>",
    "web.xml": '<topics><topic number="007" type="a"><query>cold & "flu", akutní</query>'
    "<subtopic number='1'>x</subtopic></topic><topic number='7'><query>dose &lt;5 mg</query>"
    "</topic></topics>",
}

GRADES = {"007": {"a#2": 2, "flu,_1918": -2}, "7": {"0042": 0}}
QRELS = {
    "trec": "007 0 a#2 2\n007 0 flu,_1918 -2\n7 0 0042 0\n",
    "windows.txt": "\ufeff# pool of 2024\r\n"
    " 007\tQ0  a#2 2.0 \r\n\r\n7 0 0042 0\r\n007 0 flu,_1918 -2",
    "beir.tsv": "query-id\tcorpus-id\tscore\n007\ta#2\t2\n007\tflu,_1918\t-2\n7\t0042\t0\n",
    "bare.tsv": "007\ta#2\t2\n007\tflu,_1918\t-2\n7\t0042\t0\n",
    "titled.txt": "My pool of 2024\n\n007 0 a#2 2\n007 0 flu,_1918 -2\n7 0 0042 0\n",
    "headed.txt": "topic iteration docno rel\n007 0 a#2 2\n007 0 flu,_1918 -2\n7 0 0042 0\n",
    "excel.csv": '007,0,a#2,2,\n007,0,"flu,_1918",-2,\n,,,,\n7,0,0042,0,\n',
    "named.csv": "Relevance;Doc_ID;Query_ID\n2;a#2;007\n-2;flu,_1918;007\n0;0042;7\n",
    "beir.json": '{"007": {"a#2": 2, "flu,_1918": -2}, "7": {"0042": 0}}',
}

SCORES = {"007": {"a#2": 2.5, "flu,_1918": -0.001}, "7": {"0042": 0.0}}
RUNS = {
    "trec": "007 Q0 a#2 1 2.5 t more words\n7 Q0 0042 1 0 t\n007 Q0 flu,_1918 2 -1e-3 t\n",
    "excel.csv": '007;Q0;a#2;1;2.5;t\n007;Q0;"flu,_1918";2;-1E-03;t\n7;Q0;0042;1;0;t\n',
    "frame.tsv": "qid\tdocno\trank\tscore\n"
    "007\ta#2\t0\t2.5\n007\tflu,_1918\t1\t-.001\n7\t0042\t0\t0\n",
    "beir.json": '{\n "007": {"a#2": 2.5, "flu,_1918": -0.001},\n "7": {"0042": 0}\n}',
}

PAIRS = [("Übelkeit, akut", 'Say "nausea" & <5'), ("Herz", "heart")]
PARALLEL = {
    "plain.tsv": 'Übelkeit, akut\tSay "nausea" & <5\nHerz\theart\n',
    "credited.tsv": 'Übelkeit, akut\tSay "nausea" & <5\tCC-BY\nHerz\theart\tCC-BY\n',
    "scored.tsv": '1.04\tÜbelkeit, akut\tSay "nausea" & <5\n1.01\tHerz\theart\n',
    "news.en-de.tsv": 'Say "nausea" & <5\tÜbelkeit, akut\nheart\tHerz\n',
    "headed.tsv": 'English\tnote\tGerman\nSay "nausea" & <5\t\tÜbelkeit, akut\nheart\tx\tHerz\n',
    "excel.tsv": '"Übelkeit, akut"\t"Say ""nausea"" & <5"\r\nHerz\theart\r\n',
    "excel.csv": 'source;target\nÜbelkeit, akut;"Say ""nausea"" & <5"\nHerz;heart\n',
    "comma.csv": '"Übelkeit, akut","Say ""nausea"" & <5"\nHerz,heart\n',
    "memory.tmx": '<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body><tu>'
    '<tuv xml:lang="EN-GB"><seg>Say <bpt>{b}</bpt>"nausea" &amp; &lt;5</seg></tuv>'
    '<tuv xml:lang="de-DE"><seg><hi>Übelkeit</hi>, akut</seg></tuv></tu><tu>'
    '<tuv lang="fr"><seg>cœur</seg></tuv><tuv lang="de"><seg>Herz</seg></tuv>'
    '<tuv lang="en"><seg>heart</seg></tuv></tu></body></tmx>',
}

TERMS = [("C1", "en", "Flu"), ("C1", "en", 'The "grippe"'), ("C2", "en", "Cold")]
THESAURI = {
    "plain.tsv": 'C1\tFlu\nC1\tThe "grippe"\nC2\tCold\n',
    "wide.tsv": 'C1\tFlu\tThe "grippe"\nC2\tCold\n',
    "coded.tsv": 'C1\ten\tFlu\nC1\tENG\tThe "grippe"\nC2\ten\tCold\n',
    "excel.csv": 'Term,CUI\nFlu,C1\n"The ""grippe""",C1\nCold,C2\n',
    "terms.obo": 'format-version: 1.2\n\n[Term]\nid: C1\nname: Flu ! comment\nsynonym: "The '
    '\\"grippe\\"" EXACT []\nsynonym: "Illness" BROAD []\n\n[Term]\nid: C9\nname: obsolete\n'
    'is_obsolete: true\n\n[Typedef]\nid: part\nname: part\n\n[Term]\nname: Cold {a="b"}\nid: C2',
    "MRCONSO.RRF": "".join(
        f"{concept}|ENG|P|L|PF|S|Y|A||||MSH|MH|D|{text}|0|{suppress}|256|\n"
        for concept, text, suppress in [*((c, t, "N") for c, _, t in TERMS), ("C2", "old", "O")]
    ),
}
