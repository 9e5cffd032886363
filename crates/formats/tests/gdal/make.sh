#!/bin/sh
# Has GDAL write one 24 x 20 grid in many ways. A sample is 7 * column + row^2 - 100, and the 100th is a void.
set -eu
cd "$(dirname "$0")"
awk 'BEGIN {
    print "ncols 24\nnrows 20\nxllcorner 0\nyllcorner 0\ncellsize 2\nNODATA_value -9999"
    for (at = 0; at < 480; at++) printf "%d%s", at == 100 ? -9999 : at % 24 * 7 + int(at / 24) ^ 2 - 100, at % 24 == 23 ? "\n" : " "
}' >grid.asc
make() {
    name=$1
    shift
    gdal_translate -q -ot Int16 "$@" -co COMPRESS=DEFLATE grid.asc "$name.tif"
}
tiles="-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"
make lzw-strips -co COMPRESS=LZW -co PREDICTOR=2 -co BLOCKYSIZE=7
make lzw-float-tiles -ot Float32 -co COMPRESS=LZW -co PREDICTOR=3 $tiles
make deflate-big-endian -ot Int32 -co PREDICTOR=2 -co ENDIANNESS=BIG
make zstd-bigtiff -ot Float64 -co COMPRESS=ZSTD -co BIGTIFF=YES $tiles
make packbits-overviews -co COMPRESS=PACKBITS
gdaladdo -q packbits-overviews.tif 2
make south-up -a_ullr 0 0 48 40
make scaled -a_scale 0.5 -a_offset 1000
make degrees -a_srs EPSG:4326 -a_ullr 8 60.01 8.024 59.99
make mercator -a_srs EPSG:3857 -a_ullr 0 8399838 240 8399638
make feet -a_srs EPSG:2227+6360
make lerc -co COMPRESS=LERC

# Other systems. Unless corners are given, a cell is 2 of their units.
make depths -a_srs EPSG:26910+5715
make depths-in-feet -a_srs EPSG:26910+8051 -co GEOTIFF_VERSION=1.0
make sea-level-us-feet -a_srs EPSG:26910+8052
make british-feet-up -a_srs EPSG:29903+5754
make scaled-with-datum -a_srs EPSG:26910+6360 -a_scale 0.5 -a_offset 1000
make clarkes-feet -a_srs EPSG:2314
make gold-coast-feet-by-code -a_srs EPSG:2136+5714
make indian-yards -a_srs EPSG:24370
make grads -a_srs EPSG:4807 -co GEOTIFF_VERSION=1.1 -a_ullr 0 0.01 0.024 -0.01
make world-mercator -a_srs EPSG:3395 -a_ullr 0 8399758 48 8399718
make mars -a_srs IAU_2015:49900 -a_ullr 8 60.01 8.024 59.99
make moon-radii -a_srs '+proj=eqc +R=1737400' -a_ullr 0 1819421 48 1819381 -a_offset 1737400

# The void, marked only by a mask or an alpha band.
masked="-mask mask -a_nodata none"
inside="$masked --config GDAL_TIFF_INTERNAL_MASK YES"
make mask-strips $inside -co BLOCKYSIZE=7
make mask-big-tiles $inside -co BIGTIFF=YES -co ENDIANNESS=BIG $tiles
make mask-beside $masked --config GDAL_TIFF_INTERNAL_MASK NO
alpha="-b 1 -b mask -a_nodata none -co ALPHA=YES"
make alpha $alpha
make alpha-planes $alpha -co INTERLEAVE=BAND -co COMPRESS=LZW
rm grid.asc
