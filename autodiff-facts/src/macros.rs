//! The macros whose arguments are understood.

/// A macro of std, or of `log`.
#[derive(Clone, Copy, PartialEq)]
pub enum StdMacro {
    Assert,
    DebugAssert,
    Panic,
    /// It shows its arguments, and gives no text back.
    Report,
    Format,
    FormatArgs,
    Write,
    Vec,
    Matches,
    Dbg,
    Cfg,
}

impl StdMacro {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "trace" | "debug" | "info" | "warn" | "error" => Some(Self::Report),
            _ => Self::of_std(name),
        }
    }

    pub fn of_std(name: &str) -> Option<Self> {
        Some(match name {
            "assert" | "assert_eq" | "assert_ne" => Self::Assert,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => Self::DebugAssert,
            "panic" | "unreachable" => Self::Panic,
            "todo" | "unimplemented" | "print" | "println" | "eprint" | "eprintln" => Self::Report,
            "format" => Self::Format,
            "format_args" => Self::FormatArgs,
            "write" | "writeln" => Self::Write,
            "vec" => Self::Vec,
            "matches" => Self::Matches,
            "dbg" => Self::Dbg,
            "cfg" => Self::Cfg,
            _ => return None,
        })
    }

    /// Whether it does nothing unless it panics.
    pub fn only_checks(self) -> bool {
        matches!(self, Self::Assert | Self::DebugAssert | Self::Panic)
    }

    pub fn gives_text(self) -> bool {
        matches!(self, Self::Format | Self::FormatArgs)
    }

    /// Whether its value holds its arguments.
    pub fn passes_on(self) -> bool {
        matches!(self, Self::Vec | Self::Dbg)
    }
}
