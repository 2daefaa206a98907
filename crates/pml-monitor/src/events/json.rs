//! One JSON value as a flat list of items, in buffers that the next event reuses: building a tree
//! for each event would cost more than monitoring it.

use crate::{
    data::{Number, Value},
    program::Shape,
};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use smallvec::SmallVec;
use std::{
    fmt,
    hash::{Hash, Hasher},
};

/// Where a value starts in the list. The whole value is at 0.
pub type Position = usize;

#[derive(Debug)]
enum Item {
    Null,
    Bool(bool),
    Number(Number),
    Text {
        start: usize,
        end: usize,
    },
    /// Its items follow, up to `end`.
    List {
        end: Position,
    },
    /// Its keys and values follow in turn, up to `end`.
    Object {
        end: Position,
    },
}

#[derive(Debug, Default)]
pub struct Json {
    items: Vec<Item>,
    texts: String,
    /// The parser has given a real for what may be spelt as a whole number.
    may_have_rounded: bool,
}

impl Json {
    pub fn read(&mut self, text: &str) -> serde_json::Result<()> {
        self.items.clear();
        self.texts.clear();
        let mut reader = serde_json::Deserializer::from_str(text);
        self.deserialize(&mut reader)?;
        reader.end()?;
        if std::mem::take(&mut self.may_have_rounded) {
            self.reread_numbers(text)?;
        }
        Ok(())
    }

    #[cold]
    fn reread_numbers(&mut self, text: &str) -> serde_json::Result<()> {
        let numbers = (self.items.iter_mut()).filter(|item| matches!(item, Item::Number(_)));
        for (item, spelling) in numbers.zip(number_spellings(text)) {
            let number =
                Number::parse(spelling).ok_or_else(|| Error::custom("number out of range"));
            *item = Item::Number(number?);
        }
        Ok(())
    }

    pub fn is_object(&self) -> bool {
        matches!(self.items.first(), Some(Item::Object { .. }))
    }

    fn after(&self, at: Position) -> Position {
        match self.items[at] {
            Item::List { end } | Item::Object { end } => end,
            _ => at + 1,
        }
    }

    fn children(&self, at: Position) -> impl Iterator<Item = Position> {
        let (mut next, end) = (at + 1, self.after(at));
        std::iter::from_fn(move || {
            let child = (next < end).then_some(next)?;
            next = self.after(child);
            Some(child)
        })
    }

    /// Keys and names are short, so a loop beats a call to `memcmp`.
    #[inline]
    fn is_text(&self, at: Position, text: &str) -> bool {
        matches!(self.items[at], Item::Text { start, end }
            if end - start == text.len() && self.texts.as_bytes()[start..end].iter().zip(text.bytes()).all(|(&a, b)| a == b))
    }

    /// Of a key that is repeated, the last counts.
    fn field(&self, object: Position, key: &str) -> Option<Position> {
        let (mut next, end, mut found) = (object + 1, self.after(object), None);
        while next < end {
            if self.is_text(next, key) {
                found = Some(next + 1);
            }
            next = self.after(next + 1);
        }
        found
    }

    pub fn value(&self, at: Position) -> Value {
        match &self.items[at] {
            Item::Null => Value::Null,
            Item::Bool(truth) => Value::Bool(*truth),
            Item::Number(number) => Value::Number(number.clone()),
            Item::Text { start, end } => self.texts[*start..*end].into(),
            Item::List { .. } => self.children(at).map(|item| self.value(item)).collect(),
            Item::Object { .. } => {
                let field = |key| match self.items[key] {
                    Item::Text { start, end } => {
                        Some((self.texts[start..end].to_owned(), self.value(key + 1)))
                    }
                    _ => None,
                };
                Value::Object(self.children(at).step_by(2).filter_map(field).collect())
            }
        }
    }

    /// Whether the value at `at` fits `shape`, adding what fills its holes to `holes`.
    pub fn fits(&self, at: Position, shape: &Shape, holes: &mut Vec<Position>) -> bool {
        match (shape, &self.items[at]) {
            (Shape::Hole, _) => {
                holes.push(at);
                true
            }
            (Shape::Anything, _) => true,
            (Shape::Scalar(value), _) => self.covers(at, value),
            (Shape::Object(fields), Item::Object { .. }) => fields.iter().all(|(key, shape)| {
                (self.field(at, key)).is_some_and(|field| self.fits(field, shape, holes))
            }),
            (Shape::List { items, open }, Item::List { .. }) => {
                let mut children = self.children(at);
                let mut fits = |shape| {
                    children
                        .next()
                        .is_some_and(|at| self.fits(at, shape, holes))
                };
                items.iter().all(&mut fits) && (*open || children.next().is_none())
            }
            (Shape::Either(choices), _) => choices.iter().any(|shape| self.fits(at, shape, holes)),
            _ => false,
        }
    }

    /// Whether the value at `at` matches `value` taken as a pattern: objects may have more keys.
    pub fn covers(&self, at: Position, value: &Value) -> bool {
        match (value, &self.items[at]) {
            (Value::Number(a), Item::Number(b)) => a == b,
            (Value::String(text), _) => self.is_text(at, text),
            (Value::Null, Item::Null) => true,
            (Value::Bool(a), Item::Bool(b)) => a == b,
            (Value::Array(items), Item::List { .. }) => {
                self.children(at).count() == items.len()
                    && self
                        .children(at)
                        .zip(items)
                        .all(|(at, item)| self.covers(at, item))
            }
            (Value::Object(fields), Item::Object { .. }) => fields.iter().all(|(key, value)| {
                (self.field(at, key)).is_some_and(|field| self.covers(field, value))
            }),
            _ => false,
        }
    }

    /// Whether `value` occurs anywhere.
    pub fn contains(&self, value: &Value) -> bool {
        (0..self.items.len()).any(|at| self.covers(at, value))
    }

    /// Hashes as [`hash_value`] does, with that outline, every value that this one covers.
    pub fn hash(&self, at: Position, outline: &Outline, hasher: &mut impl Hasher) {
        match (&self.items[at], outline) {
            (Item::Number(number), _) => number.hash(hasher),
            (Item::Text { start, end }, _) => self.texts[*start..*end].hash(hasher),
            (Item::Bool(truth), _) => truth.hash(hasher),
            (Item::List { .. }, _) => {
                let items = self.children(at).enumerate();
                items.for_each(|(index, item)| self.hash(item, outline.item(index), hasher));
            }
            (Item::Object { .. }, Outline::Object(fields)) => {
                for (key, outline) in fields {
                    if let Some(field) = self.field(at, key) {
                        self.hash(field, outline, hasher);
                    }
                }
            }
            (Item::Null | Item::Object { .. }, _) => {}
        }
    }

    fn push<E>(&mut self, item: Item) -> Result<(), E> {
        self.items.push(item);
        Ok(())
    }
}

/// The numbers of a text that is valid JSON, in order.
fn number_spellings(text: &str) -> impl Iterator<Item = &str> {
    let (mut in_string, mut escaped) = (false, false);
    let words = text.split(move |c: char| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        in_string || !(c.is_ascii_alphanumeric() || matches!(c, '-' | '+' | '.'))
    });
    words.filter(|word| word.starts_with(|c: char| c == '-' || c.is_ascii_digit()))
}

/// Which fields of a value's objects go into its hash. A larger object matches too, so the event
/// alone cannot tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Outline {
    /// No field does.
    #[default]
    Flat,
    List(Vec<Outline>),
    Object(Vec<(String, Outline)>),
}

impl Outline {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::of_list(items.iter().map(Self::of)),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, it)| (key.clone(), Self::of(it)));
                Self::Object(fields.collect())
            }
            _ => Self::Flat,
        }
    }

    pub fn of_list(items: impl Iterator<Item = Self>) -> Self {
        let items: SmallVec<[Self; 4]> = items.collect();
        match items.iter().all(|item| *item == Self::Flat) {
            true => Self::Flat,
            false => Self::List(items.into_vec()),
        }
    }

    pub fn item(&self, index: usize) -> &Self {
        match self {
            Self::List(items) if index < items.len() => &items[index],
            _ => &Self::Flat,
        }
    }
}

pub fn hash_value(value: &Value, outline: &Outline, hasher: &mut impl Hasher) {
    match (value, outline) {
        (Value::Number(number), _) => number.hash(hasher),
        (Value::String(text), _) => text.hash(hasher),
        (Value::Bool(truth), _) => truth.hash(hasher),
        (Value::Array(items), _) => {
            let items = items.iter().enumerate();
            items.for_each(|(index, item)| hash_value(item, outline.item(index), hasher));
        }
        (Value::Object(fields), Outline::Object(hashed)) => {
            for (key, outline) in hashed {
                if let Some(field) = fields.get(key) {
                    hash_value(field, outline, hasher);
                }
            }
        }
        (Value::Null | Value::Object(_), _) => {}
    }
}

impl<'de> DeserializeSeed<'de> for &mut Json {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Json {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.push(Item::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<(), E> {
        self.push(Item::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.push(Item::Number(number.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        match number.try_into() {
            Ok(small) => self.visit_i64(small),
            Err(_) => self.visit_f64(number as f64),
        }
    }

    fn visit_f64<E: Error>(self, real: f64) -> Result<(), E> {
        // The parser also gives `-0` as a real.
        self.may_have_rounded |=
            real.abs() >= i64::MAX as f64 || (real == 0.0 && real.is_sign_negative());
        let number = Number::real(real).ok_or_else(|| E::custom("number out of range"))?;
        self.push(Item::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        let start = self.texts.len();
        self.texts.push_str(text);
        let end = self.texts.len();
        self.push(Item::Text { start, end })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let at = self.items.len();
        self.items.push(Item::Null);
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.items[at] = Item::List {
            end: self.items.len(),
        };
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let at = self.items.len();
        self.items.push(Item::Null);
        while fields.next_key_seed(&mut *self)?.is_some() {
            fields.next_value_seed(&mut *self)?;
        }
        self.items[at] = Item::Object {
            end: self.items.len(),
        };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustc_hash::FxHasher;

    fn parsed(text: &str) -> Json {
        let mut json = Json::default();
        json.read(text).unwrap();
        json
    }

    #[test]
    fn an_object_hashes_as_those_that_cover_it_and_no_others() {
        let id = parsed(r#"[{"host": "a", "at": {"port": 1, "up": true}}]"#).value(0);
        let outline = Outline::of(&id);
        let mut wanted = FxHasher::default();
        hash_value(&id, &outline, &mut wanted);
        for (text, covers) in [
            (
                r#"[{"at": {"up": true, "x": 0, "port": 1}, "host": "a", "y": 2}]"#,
                true,
            ),
            (
                r#"[{"host": "b", "host": "a", "at": {"port": 1, "up": true}}]"#,
                true,
            ),
            (r#"[{"host": "b", "at": {"port": 1, "up": true}}]"#, false),
            (r#"[{"host": "a", "at": {"port": 2, "up": true}}]"#, false),
            (r#"[{"host": "a", "at": {"port": 1, "up": false}}]"#, false),
        ] {
            let (event, mut found) = (parsed(text), FxHasher::default());
            event.hash(0, &outline, &mut found);
            assert_eq!(event.covers(0, &id), covers, "{text}");
            assert_eq!(found.finish() == wanted.finish(), covers, "{text}");
        }
    }
}
