//! A profile as text.

use std::fmt::{self, Write};

use super::{Entry, Kind, Profile};

impl Kind {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Memory => "memory",
            Self::Library => "library",
            Self::Graph => "graph",
        }
    }
}

fn line(f: &mut fmt::Formatter<'_>, cells: [&str; 7], name: &str) -> fmt::Result {
    let [total, share, count, mean, shortest, longest, kind] = cells;
    write!(
        f,
        "{total:>9} {share:>6} {count:>9} {mean:>9} {shortest:>9} {longest:>9}  {kind:<7}  "
    )?;
    name.chars().try_for_each(|it| f.write_char(if it.is_control() { ' ' } else { it }))
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.entries.is_empty() {
            return f.write_str("No work was queued.");
        }
        // A replay's time is that of its steps over again.
        let has_share = |entry: &&Entry| entry.kind != Kind::Graph && entry.timed > 0;
        let all: u128 =
            self.entries.iter().filter(has_share).map(|it| it.estimate().as_nanos()).sum();
        line(f, ["total", "share", "count", "mean", "shortest", "longest", "kind"], "name")?;
        for entry in &self.entries {
            let time = |mark: &str, time| match entry.timed {
                0 => "-".to_owned(),
                _ => format!("{mark}{time:.1?}"),
            };
            let total = time(if entry.timed < entry.count { "~" } else { "" }, entry.estimate());
            let [mean, shortest, longest] =
                [entry.mean(), entry.shortest, entry.longest].map(|it| time("", it));
            let tenths = (entry.estimate().as_nanos() * 1000 + all / 2) / all.max(1);
            let share = if has_share(&entry) {
                format!("{}.{}%", tenths / 10, tenths % 10)
            } else {
                "-".into()
            };
            let count = entry.count.to_string();
            f.write_char('\n')?;
            line(
                f,
                [&total, &share, &count, &mean, &shortest, &longest, entry.kind.word()],
                &entry.name,
            )?;
        }
        if self.entries.iter().any(|entry| entry.timed < entry.count) {
            f.write_str(
                "\nSome work has no time (-), or a total that is scaled up from the runs that have one (~). It was in a \
                 graph\nthat was captured before the profile or launched again before it ended, or it never ended.",
            )?;
        }
        match self.log.left_out {
            0 => Ok(()),
            count => write!(f, "\nThe trace is full, and lacks the last {count} events."),
        }
    }
}
