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
rm grid.asc
