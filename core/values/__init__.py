"""Single values in their normal form: text, URLs, hosts, e-mails, phones, SIRENs and countries."""
