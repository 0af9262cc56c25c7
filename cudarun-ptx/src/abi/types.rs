use crate::reader::Variable;

/// A type on the kernel's side. `cudarun` has a `const` twin of it, which the macro writes out.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// As the source writes it: `.u32` or `float const*`.
    pub spelling: String,
    pub size: Option<u64>,
    pub align: Option<u64>,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Anything of the right size: `void`, a union, or a parameter's plain bytes.
    Unknown,
    /// A struct or an enum of which only the name is known.
    Named,
    /// `.b32`: any number, or at 8 bytes a pointer.
    Bits,
    /// `.u32`, which compilers also write for signed integers and, at 8 bytes, for pointers.
    Word,
    /// An integer of either sign: `char`, or an enum.
    Integer,
    Signed,
    Unsigned,
    Bool,
    Float,
    BrainFloat,
    /// `is_const` is `None` where the source does not say.
    Pointer {
        pointee: Box<Type>,
        is_const: Option<bool>,
    },
    Array(Box<Type>, u64),
    Struct(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: u64,
    pub ty: Type,
}

impl Type {
    pub(super) fn unsized_as(spelling: &str, kind: Kind) -> Self {
        Self { spelling: spelling.into(), size: None, align: None, kind }
    }

    pub(super) fn scalar(spelling: &str, size: u64, kind: Kind) -> Self {
        Self { spelling: spelling.into(), size: Some(size), align: Some(size), kind }
    }

    pub(super) fn array(element: Self, len: u64) -> Self {
        // C++ writes the outer extent first.
        let (base, inner) =
            element.spelling.split_at(element.spelling.find('[').unwrap_or(element.spelling.len()));
        Self {
            spelling: format!("{base}[{len}]{inner}"),
            size: element.size.and_then(|size| size.checked_mul(len)),
            align: element.align,
            kind: Kind::Array(Box::new(element), len),
        }
    }

    pub(super) fn pointer(spelling: &str, pointee: Self, is_const: Option<bool>) -> Self {
        Self::scalar(spelling, 8, Kind::Pointer { pointee: Box::new(pointee), is_const })
    }

    /// What a `.param` line alone says.
    pub(super) fn from_ptx(param: &Variable<'_>) -> Self {
        if param.pointer.is_some() {
            let anything = Self::unsized_as("void", Kind::Unknown);
            return Self::pointer(&format!(".{} .ptr", param.ty), anything, None);
        }
        let mut spelling = format!(".{}", param.ty);
        if param.lanes > 1 {
            spelling.insert_str(0, &format!(".v{} ", param.lanes));
        }
        for extent in &param.extents {
            spelling += &extent.map_or("[]".into(), |len| format!("[{len}]"));
        }
        let kind = match param.ty {
            _ if param.lanes > 1 || !param.extents.is_empty() => Kind::Unknown,
            "b8" | "b16" | "b32" | "b64" | "b128" => Kind::Bits,
            "u8" | "u16" | "u32" | "u64" => Kind::Word,
            "s8" | "s16" | "s32" | "s64" => Kind::Integer,
            "f16" | "f32" | "f64" => Kind::Float,
            "bf16" => Kind::BrainFloat,
            _ => Kind::Unknown,
        };
        // A scalar's own `.align` only moves it within the parameter block, which the driver lays out.
        let align = if kind == Kind::Unknown { Some(param.alignment()) } else { param.size() };
        Self { spelling, size: param.size(), align, kind }
    }

    /// What to declare for this type, for a message, or nothing if that is a struct.
    pub fn advice(&self, is_parameter: bool) -> String {
        let bits = self.size.unwrap_or(0).saturating_mul(8);
        let slice = if bits == 64 && is_parameter { ", or a slice" } else { "" };
        match &self.kind {
            Kind::Bool if !is_parameter => "`u8`".into(),
            Kind::Bits if bits > 16 => format!("`i{bits}`, `u{bits}` or `f{bits}`{slice}"),
            Kind::Bits | Kind::Word => format!("`i{bits}` or `u{bits}`{slice}"),
            Kind::Integer => format!("`i{bits}` or `u{bits}`"),
            Kind::Pointer { pointee, is_const } => {
                let element =
                    pointee.rust_name().map_or("T".into(), |name| name.replace("bool", "u8"));
                match (is_parameter, is_const) {
                    (false, _) => format!("`DevicePtr<{element}>`"),
                    (true, Some(true)) => format!("`&[{element}]`"),
                    (true, Some(false)) => format!("`&mut [{element}]`"),
                    (true, None) => format!("`&[{element}]` or `&mut [{element}]`"),
                }
            }
            _ => self.rust_name().map(|name| format!("`{name}`")).unwrap_or_default(),
        }
    }

    fn rust_name(&self) -> Option<String> {
        match &self.kind {
            Kind::Array(element, len) => Some(format!("[{}; {len}]", element.rust_name()?)),
            _ => self.rust_scalar(),
        }
    }

    /// What it points at or is made of.
    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Pointer { pointee: part, .. } | Kind::Array(part, _) => vec![part],
            Kind::Struct(fields) => fields.iter().map(|field| &field.ty).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether this is a pointer that the source says the kernel may write through.
    pub fn is_writable_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer { is_const: Some(false), .. })
    }

    /// Whether it has the size of a `CUtensorMap`, and its alignment where that is known.
    pub fn is_tensor_map(&self) -> bool {
        use crate::tiles::{MAP_ALIGNMENT, MAP_BYTES};
        self.size == Some(MAP_BYTES as u64)
            && self.align.is_none_or(|it| it >= MAP_ALIGNMENT as u64)
    }

    /// The Rust number that this is, if it is certain.
    pub fn rust_scalar(&self) -> Option<String> {
        let bits = self.size?.checked_mul(8)?;
        Some(match self.kind {
            Kind::Signed => format!("i{bits}"),
            Kind::Unsigned => format!("u{bits}"),
            Kind::Bool => "bool".into(),
            Kind::Float => format!("f{bits}"),
            Kind::BrainFloat => "bf16".into(),
            _ => return None,
        })
    }
}
