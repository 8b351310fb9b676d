// Package compat has only tests. They hold today's program to the commands, flags, JSON fields and files of each
// release, as scripts/pin-release.sh has recorded them under testdata.
package compat
