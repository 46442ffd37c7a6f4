//! Prints the LSCV bandwidth of the numbers on standard input.

use std::{error::Error, io};

use kernfold::{Kde, Method};

fn main() -> Result<(), Box<dyn Error>> {
    let text = io::read_to_string(io::stdin())?;
    let x: Vec<f64> = text.lines().map(str::parse).collect::<Result<_, _>>()?;
    let fit = Kde::new().bandwidth(Method::Lscv).fit(x.as_slice())?;
    println!("{}", fit.bandwidth());
    Ok(())
}
