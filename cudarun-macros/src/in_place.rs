//! `in_place(x = y)`: a second launcher, which leaves out the input `x` and reads the output `y` in its place.

use quote::format_ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, Token, parse_quote};

/// `x = y, ..` or `name: x = y, ..`
pub struct InPlace {
    name: Option<Ident>,
    /// Each input, with its output.
    pub pairs: Vec<(Ident, Ident)>,
}

/// What pairing asks of a parameter that is a buffer.
pub struct Buffer {
    pub is_mut: bool,
    pub is_optional: bool,
    /// Its type as it is spelt, less those two.
    pub contents: String,
}

impl Parse for InPlace {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let read = || {
            let name = input.peek2(Token![:]).then(|| input.parse()).transpose()?;
            name.is_some().then(|| input.parse::<Token![:]>()).transpose()?;
            let mut pairs = Vec::new();
            while pairs.is_empty() || !input.is_empty() {
                let (from, _, to) = (input.parse()?, input.parse::<Token![=]>()?, input.parse()?);
                pairs.push((from, to));
                (!input.is_empty()).then(|| input.parse::<Token![,]>()).transpose()?;
            }
            Ok(Self { name, pairs })
        };
        read().map_err(|error: Error| {
            let message = "`in_place` pairs inputs with the outputs that may stand for them\n\
                           help: write `in_place(x = y)`, or `in_place(double: a = sum, b = sum)` to name the launcher";
            Error::new(error.span(), message)
        })
    }
}

impl InPlace {
    pub fn launcher_name(&self, kernel: &Ident) -> Ident {
        self.name
            .clone()
            .unwrap_or_else(|| format_ident!("{}_in_place", kernel.unraw(), span = kernel.span()))
    }

    /// What its launcher has beside the kernel's own attributes. A program may well call only one of the two.
    pub fn attributes(&self) -> [Attribute; 3] {
        let each = self.pairs.iter().map(|(input, output)| format!("`{input}` is `{output}`"));
        let about =
            format!(" This launcher works in place: {}.", each.collect::<Vec<_>>().join(", and "));
        [
            parse_quote!(#[doc = ""]),
            parse_quote!(#[doc = #about]),
            parse_quote!(#[allow(dead_code)]),
        ]
    }

    /// `earlier` are the kernel's other such launchers, and `buffer` finds a parameter by its name.
    pub fn check(
        &self,
        kernel: &Ident,
        earlier: &[Self],
        buffer: impl Fn(&Ident) -> Option<Buffer>,
    ) -> syn::Result<()> {
        let name = self.launcher_name(kernel);
        if name == *kernel || earlier.iter().any(|it| it.launcher_name(kernel) == name) {
            let message = format!(
                "two launchers would be named `{name}`\nhelp: name this one, as in `in_place(other: x = y)`"
            );
            return Err(Error::new(self.pairs[0].0.span(), message));
        }
        let find = |name: &Ident| {
            let message = format!(
                "`{name}` is not a slice or a shaped array of `{kernel}`\nhelp: name one of those parameters"
            );
            buffer(name).ok_or_else(|| Error::new(name.span(), message))
        };
        for (index, (input, output)) in self.pairs.iter().enumerate() {
            let (read, written) = (find(input)?, find(output)?);
            let message = if read.is_mut || !written.is_mut {
                "the input comes first, and then the output\nhelp: write `in_place(x = y)`, with `x: &[T]` and `y: &mut [T]`".into()
            } else if self.pairs[..index].iter().any(|pair| pair.0 == *input) {
                format!(
                    "`{input}` is paired twice\nhelp: give each pairing an `in_place` of its own"
                )
            } else if read.contents != written.contents {
                format!(
                    "`{input}` is a `{}` and `{output}` is a `{}`, so they cannot be one buffer\nhelp: spell them alike",
                    read.contents, written.contents
                )
            } else if written.is_optional && !read.is_optional {
                format!(
                    "`{output}` may be `None`, and then there would be no `{input}`\nhelp: make both optional, or neither"
                )
            } else {
                continue;
            };
            return Err(Error::new(input.span(), message));
        }
        Ok(())
    }
}
