//! What cudarun asks of the driver, and how it takes the answers. The driver is a stand-in, so these
//! prove our logic and nothing about NVIDIA's.

#![cfg(target_os = "linux")]

mod branches;
mod calls;
mod counting;
mod faults;
mod features;
mod growth;
mod harness;
mod images;
mod injection;
mod loading;
mod memory;
mod modules;
mod ordering;
mod pool;
mod profile;
mod queries;
mod registers;
mod reports;
mod routes;
mod sharing;
mod textures;
