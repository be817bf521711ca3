"""Small exports, in the shapes that doccano and Label Studio write."""

import json


def at(text, string, after=0):
    start = text.index(string, after)
    return {"start": start, "end": start + len(string), "text": string}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def doccano_line(text, spans=(), relations=(), **rest):
    """`spans` are (string, label), and `relations` (index, index, type)."""
    entities = []
    for number, (string, label) in enumerate(spans):
        start = units(text[: text.index(string)])
        offsets = {"start_offset": start, "end_offset": start + units(string)}
        entities.append({"id": number, "label": label, **offsets})
    links = [{"from_id": one, "to_id": other, "type": kind} for one, other, kind in relations]
    return {"text": text, "entities": entities, "relations": links, "Comments": [], **rest}


def region(name, text, string, label, /, **changes):
    value = {**at(text, string), "labels": [label], **changes}
    return {"id": name, "from_name": "label", "to_name": "text", "type": "labels", "value": value}


def relation(one, other, *labels):
    return {"type": "relation", "from_id": one, "to_id": other, "labels": list(labels)}


def task(text, *annotations, **rest):
    """An annotation is its list of results, or a whole object."""
    whole = [{"result": one} if isinstance(one, list) else one for one in annotations]
    return {"data": {"text": text}, "annotations": whole, **rest}


def write_json(path, items):
    path.write_text(json.dumps(items), encoding="utf-8")
    return path
