//! Saves a picture.

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;

/// Writes a PNG to the file that the first argument names, or to `name` among the temporary files.
pub fn write(name: &str, width: u32, pixels: &[[u8; 3]]) -> Result<(), Box<dyn Error>> {
    // Under `cargo test` an argument is a filter or a flag, not a file.
    let argument = std::env::args_os().nth(1).filter(|_| !cfg!(test));
    let path = argument.map_or_else(|| std::env::temp_dir().join(name), PathBuf::from);
    let file = File::create(&path)
        .map_err(|error| format!("cannot create {}: {error}", path.display()))?;
    let mut encoder = png::Encoder::new(file, width, pixels.len() as u32 / width);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()?
        .write_image_data(pixels.as_flattened())?;
    println!("wrote {}", path.display());
    Ok(())
}
