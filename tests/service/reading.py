"""Reading a page as its user would."""

from selectolax.lexbor import LexborHTMLParser


def texts(reply, selector):
    assert reply.status_code == 200, reply.text
    return [" ".join(node.text().split()) for node in LexborHTMLParser(reply.text).css(selector)]


def names(reply):
    return texts(reply, "#table a.strong")
