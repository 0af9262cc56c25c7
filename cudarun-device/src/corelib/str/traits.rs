use crate::corelib::cmp::{self, Ordering};
use crate::corelib::hash::{Hash, Hasher};
use crate::corelib::{convert, default};

impl cmp::PartialEq for str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl cmp::Eq for str {}

impl cmp::PartialOrd for str {
    fn partial_cmp(&self, other: &str) -> Option<Ordering> {
        Some(cmp::Ord::cmp(self, other))
    }
}

impl cmp::Ord for str {
    fn cmp(&self, other: &str) -> Ordering {
        cmp::Ord::cmp(self.as_bytes(), other.as_bytes())
    }
}

impl Hash for str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.as_bytes());
        state.write_u8(0xff);
    }
}

impl default::Default for &str {
    fn default() -> Self {
        ""
    }
}

impl convert::AsRef<str> for str {
    fn as_ref(&self) -> &str {
        self
    }
}

impl convert::AsRef<[u8]> for str {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

pub trait FromStr: Sized {
    type Err;
    fn from_str(text: &str) -> Result<Self, Self::Err>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseBoolError;

impl FromStr for bool {
    type Err = ParseBoolError;

    fn from_str(text: &str) -> Result<bool, ParseBoolError> {
        match text {
            "true" => Ok(true),
            "false" => Ok(false),
            _ => Err(ParseBoolError),
        }
    }
}
