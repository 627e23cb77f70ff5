//! Looking up many keys of an object in one pass.

use super::{Error, FromJson, Node};

/// A key of an object, and its value if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a, 'key> {
    pub(crate) object: Node<'a>,
    pub(crate) key: &'key str,
    pub(crate) value: Option<Node<'a>>,
}

impl<'a> Node<'a> {
    pub(crate) fn fields<'key, const N: usize>(
        self,
        keys: [&'key str; N],
    ) -> Result<[Field<'a, 'key>; N], Error> {
        let mut fields = keys.map(|key| Field { object: self, key, value: None });
        for (key, value) in self.entries()? {
            if let Some(field) = fields.iter_mut().find(|field| field.key == key) {
                field.value = Some(value);
            }
        }
        Ok(fields)
    }
}

impl<'a> Field<'a, '_> {
    pub(crate) fn node(self) -> Result<Node<'a>, Error> {
        self.value.map_or_else(|| self.object.field(self.key), Ok)
    }

    pub(crate) fn required<T: FromJson>(self) -> Result<T, Error> {
        self.node()?.read()
    }

    /// For contracts in which `null` is as good as absent.
    pub(crate) fn unless_null<T: FromJson>(self) -> Result<Option<T>, Error> {
        self.value.filter(|value| !value.is_null()).map(Node::read).transpose()
    }
}
