//! Clusters: results that any device from sm_90 on must give, and the emulator's reports of their misuse.

mod groups;
mod launches;
mod messages;
mod reports;
mod sketch;
