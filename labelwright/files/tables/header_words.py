"""Words that often name a column, and words that often stand in for a number."""

import re
import unicodedata

from labelwright.values.text import PLACEHOLDERS

# English, Portuguese, then Spanish, French, German and Italian; without accents.
_NAMES = """
    account ad address age album amount area artist author balance barcode bathrooms bedrooms body brand
    capital category city class code color colour comment company condition cost count country county
    created currency customer date department description details director discount district duration email
    employee firstname format fuel gender genre group height id index isbn item key label language lastname
    latitude length link location longitude make manufacturer mileage model month name nationality note
    number order owner page percent phone place population position postcode price product province
    publisher qty quantity rank rating ref reference region rent revenue role rooms salary sales score seller
    sex size sku source state status stock street subject summary supplier surname tag team telephone text
    time timestamp title town type unit updated url user username value vendor version weight width writer
    year zip book car film movie song shop store person player
    ano anuncio autor bairro categoria cep cidade cliente cnpj codigo cor cpf data descricao editora empresa
    endereco estado estoque idade marca modelo municipio nome numero pais peso preco produto quantidade
    quartos sobrenome tamanho telefone texto tipo titulo uf valor
    apellido cantidad ciudad descripcion direccion edad fecha nombre precio producto telefono
    adresse annee auteur marque modele nom pays prenom prix produit quantite titre ville
    anzahl artikel beschreibung betrag bezeichnung datum farbe jahr kunde marke menge modell nachname ort
    plz preis stadt strasse titel vorname
    anno autore citta cognome prezzo prodotto titolo
"""
_VALUES = """
    ask call closed free negotiable nil offer offers ono pending poa reserved sold soon swap tba tbc tbd
    unavailable unlimited varies yes no true false
    combinar consulte esgotado gratis gratuito negociavel troca vendido gratuit kostenlos
"""
_KNOWN_NAMES, _KNOWN_VALUES = frozenset(_NAMES.split()), frozenset(_VALUES.split())
_VALUE_PHRASES = re.compile(
    r"(?:price )?on (?:request|application)|(?:sold|out of|not|call|ask|contact|make an?|best) .*"
    r"|a combinar|sob consulta"
)
_QUALIFIERS = {
    *("first", "last", "full", "list", "sale", "net", "gross", "total", "start", "end", "birth", "release"),
    *("publication", "job", "no", "nr", "of", "de", "do", "da"),
}


def is_column_name(cell: str) -> bool:
    """Such as Price, first_name, productId or Weight (kg), but not Sarah Price."""
    if len(cell) > 60:
        return False
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r" ?[(\[].*", "", cell))
    words = re.findall(r"[^\W\d_]+", _folded(spaced).replace("e-mail", "email"))
    known = [word in _KNOWN_NAMES or word.removesuffix("s") in _KNOWN_NAMES for word in words]
    if len(words) == 2 and words[0].endswith(("ed", "en")) and words[1] in {"by", "at", "on"}:
        return True
    if not any(known) or re.match(r"\W*\d", cell):
        return False
    is_identifier = bool(re.fullmatch(r"[a-z]+(?:_[a-z0-9]+)+|[a-z]+(?:[A-Z][a-z]+)+", cell))
    return is_identifier or all(each or word in _QUALIFIERS for each, word in zip(known, words, strict=True))


def is_value_word(cell: str) -> bool:
    if len(cell) > 30:
        return False
    word = _folded(cell).rstrip("!")
    return cell.casefold() in PLACEHOLDERS or word in _KNOWN_VALUES or bool(_VALUE_PHRASES.fullmatch(word))


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))
