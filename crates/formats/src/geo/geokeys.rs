//! The numbers by which GeoTIFF states a system.

/// Key numbers, from the GeoTIFF specification.
pub(crate) const MODEL_TYPE: u16 = 1024;
pub(crate) const RASTER_TYPE: u16 = 1025;
pub(crate) const CITATION: u16 = 1026;
pub(crate) const GEOGRAPHIC_SYSTEM: u16 = 2048;
pub(crate) const DATUM: u16 = 2050;
pub(crate) const ELLIPSOID_UNIT: u16 = 2052;
pub(crate) const ANGULAR_UNIT: u16 = 2054;
pub(crate) const ANGULAR_UNIT_SIZE: u16 = 2055;
pub(crate) const ELLIPSOID: u16 = 2056;
pub(crate) const SEMI_MAJOR_AXIS: u16 = 2057;
pub(crate) const SEMI_MINOR_AXIS: u16 = 2058;
pub(crate) const INVERSE_FLATTENING: u16 = 2059;
pub(crate) const PRIME_MERIDIAN: u16 = 2061;
pub(crate) const TO_WGS_84: u16 = 2062;
pub(crate) const PROJECTED_SYSTEM: u16 = 3072;
pub(crate) const PROJECTED_CITATION: u16 = 3073;
pub(crate) const PROJECTION: u16 = 3074;
pub(crate) const PROJECTION_METHOD: u16 = 3075;
pub(crate) const LINEAR_UNIT: u16 = 3076;
pub(crate) const LINEAR_UNIT_SIZE: u16 = 3077;
pub(crate) const STANDARD_PARALLEL: u16 = 3078;
pub(crate) const SECOND_PARALLEL: u16 = 3079;
pub(crate) const ORIGIN_LONGITUDE: u16 = 3080;
pub(crate) const ORIGIN_LATITUDE: u16 = 3081;
pub(crate) const FALSE_EASTING: u16 = 3082;
pub(crate) const FALSE_NORTHING: u16 = 3083;
pub(crate) const FALSE_ORIGIN_LONGITUDE: u16 = 3084;
pub(crate) const FALSE_ORIGIN_LATITUDE: u16 = 3085;
pub(crate) const FALSE_ORIGIN_EASTING: u16 = 3086;
pub(crate) const FALSE_ORIGIN_NORTHING: u16 = 3087;
pub(crate) const CENTRE_LONGITUDE: u16 = 3088;
pub(crate) const CENTRE_LATITUDE: u16 = 3089;
pub(crate) const CENTRE_EASTING: u16 = 3090;
pub(crate) const CENTRE_NORTHING: u16 = 3091;
pub(crate) const SCALE_AT_ORIGIN: u16 = 3092;
pub(crate) const SCALE_AT_CENTRE: u16 = 3093;
pub(crate) const AZIMUTH: u16 = 3094;
pub(crate) const POLE_LONGITUDE: u16 = 3095;
pub(crate) const GRID_ANGLE: u16 = 3096;
pub(crate) const VERTICAL_SYSTEM: u16 = 4096;
pub(crate) const VERTICAL_CITATION: u16 = 4097;
pub(crate) const VERTICAL_DATUM: u16 = 4098;
pub(crate) const VERTICAL_UNIT: u16 = 4099;

/// Values of those keys.
pub(crate) const MODEL_PROJECTED: u16 = 1;
pub(crate) const MODEL_GEOGRAPHIC: u16 = 2;
pub(crate) const PIXEL_IS_POINT: u16 = 2;
pub(crate) const MERCATOR: u16 = 7;
pub(crate) const EQUIRECTANGULAR: u16 = 17;
pub(crate) const USER_DEFINED: u16 = 32767;

/// The tags in which a key's value may lie.
pub(crate) const IN_DIRECTORY: u16 = 0;
pub(crate) const IN_NUMBERS: u16 = 34736;
pub(crate) const IN_TEXTS: u16 = 34737;
