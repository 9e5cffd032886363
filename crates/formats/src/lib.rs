//! Reads heightmaps and elevation surveys: images, GeoTIFF, SRTM, text grids and RAW.
