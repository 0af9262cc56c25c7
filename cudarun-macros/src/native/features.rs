//! Which of the device library's optional parts a module gets.

use proc_macro2::TokenStream;
use quote::quote;

use super::source::Source;
use crate::private;

/// The features that are on. A large one is left out of code that does not name it, since reading it takes time.
pub fn needed(item: &TokenStream, sources: &[Source]) -> Vec<&'static str> {
    let text: Vec<String> =
        match cfg!(any(feature = "bytemuck", feature = "glam", feature = "num-complex")) {
            true => {
                sources.iter().map(|it| &it.items).chain([item]).map(ToString::to_string).collect()
            }
            false => Vec::new(),
        };
    let names = |is_its: fn(&str) -> bool| {
        let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
        text.iter().flat_map(|it| it.split(is_gap)).any(is_its)
    };
    let all = [
        ("half", cfg!(feature = "half")),
        (
            "bytemuck",
            cfg!(feature = "bytemuck") && names(|word| matches!(word, "bytemuck" | "Plain")),
        ),
        ("glam", cfg!(feature = "glam") && names(is_of_glam)),
        ("num-complex", cfg!(feature = "num-complex") && names(is_of_complex)),
    ];
    all.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name)).collect()
}

/// Has rustc confirm that the real crates are built as the library takes them to be.
pub fn witness(features: &[&str]) -> TokenStream {
    let private = private();
    match features.contains(&"glam") {
        true => quote!(const _: () = #private::plain_glam();),
        false => TokenStream::new(),
    }
}

fn is_of_glam(word: &str) -> bool {
    let word = word.strip_suffix("Swizzles").unwrap_or(word).to_ascii_lowercase();
    let kind = word.strip_prefix(['b', 'd', 'i', 'u']).unwrap_or(&word);
    let kind = kind.trim_start_matches("size").trim_start_matches(char::is_numeric);
    let sized = kind.strip_suffix('a').unwrap_or(kind).strip_suffix(['2', '3', '4']);
    matches!(sized, Some("vec" | "mat" | "affine"))
        || kind == "quat"
        || matches!(&*word, "glam" | "eulerrot" | "floatext")
}

fn is_of_complex(word: &str) -> bool {
    matches!(word, "num_complex" | "Complex" | "Complex32" | "Complex64" | "c32" | "c64")
}

#[cfg(test)]
mod tests {
    use super::is_of_glam;

    #[test]
    fn glams_names_are_told_from_others() {
        let its = [
            "glam",
            "Vec3A",
            "dvec2",
            "BVec4A",
            "U8Vec4",
            "isizevec2",
            "DQuat",
            "DAffine3",
            "Vec3Swizzles",
        ];
        assert!(its.into_iter().all(is_of_glam));
        assert!(!["Vec", "vec", "matrix", "Vec5", "a", ""].into_iter().any(is_of_glam));
    }
}
