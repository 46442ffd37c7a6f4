//! A fit as bytes. `docs/format.md` gives the layout.
//!
//! What is stored is the model: atoms, kernel and bandwidth. Grids are rebuilt on loading, so
//! stored fits do not depend on how sums are taken.

use serde::{Deserialize, Serialize};

use super::{Fit, check_bandwidth, check_tol};
use crate::bandwidth::Method;
use crate::container::{Reader, Writer, damaged};
use crate::density::Density;
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::Atom;
use crate::kernel::Kernel;
use crate::sample::MAX_MAGNITUDE;

const MAGIC: &[u8; 8] = b"KERNFOLD";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Head {
    kernel: Kernel,
    bandwidth: f64,
    tol: f64,
    method: Option<Method>,
    size: f64,
    effective_size: f64,
}

impl Fit {
    /// The fit as bytes, which this and every later version can open on any machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { method, size, effective_size, .. } = *self;
        let (kernel, bandwidth, tol) = (self.kernel(), self.bandwidth(), self.tol());
        let mut writer = Writer::new(MAGIC, VERSION);
        writer.value(b"HEAD", &Head { kernel, bandwidth, tol, method, size, effective_size });
        writer.value(b"NOTE", &self.notes);
        writer.records(b"ATOM", self.atoms().iter().map(|atom| [atom.position, atom.mass]));
        writer.finish()
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote. Damaged bytes are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, MAGIC, VERSION, "fit")?;
        let Head { kernel, bandwidth, tol, method, size, effective_size } =
            reader.value(b"HEAD")?;
        let notes = reader.value(b"NOTE")?;
        let atom = |[position, mass]: [f64; 2]| Atom { position, mass, self_pairs: 0.0 };
        let atoms: Vec<Atom> = reader.records(b"ATOM")?.map(atom).collect();
        reader.finish()?;

        check_bandwidth(bandwidth).and(check_tol(tol)).map_err(|error| damaged(&error.message))?;
        let is_sound = |atom: &Atom| atom.position.abs() <= 2.0 * MAX_MAGNITUDE && atom.mass > 0.0;
        if !(atoms.iter().all(is_sound)
            && atoms.is_sorted_by(|a, b| a.position <= b.position)
            && (atoms.iter().map(|atom| atom.mass).sum::<f64>() - 1.0).abs() < 1e-6)
        {
            return Err(damaged("the atoms are not a distribution"));
        }
        let density = Density::new(atoms, kernel, bandwidth, tol, &Exec::default())?;
        Ok(Self { density, method, size, effective_size, notes })
    }
}
