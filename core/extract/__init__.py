"""What every page reader shares. Import from the module concerned; each result is computed once a page.

readable         `readable_site(visit)`: the row's site, or the verdict saying why it cannot be read
finding          `Pages(site, Topic.CONTACT, ...)`: the home page, then the pages on those topics
links            `links(page)`
json_ld          `json_ld(page)`, `organisations(page)`
page_text        `page_text(page)`: the visible text as one string, to search at C speed
speakers         "whose is this?": `speaker_at(text, position)` for one hit, `passages(page)` for a whole page
addresses, identifiers, email_addresses, phone_numbers
                 what a page shows, each with its speaker and the matched text
"""
