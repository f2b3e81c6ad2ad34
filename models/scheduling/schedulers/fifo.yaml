# First in, first out, as in the Helios simulator: the first job that does not fit holds back the rest.
order: submit
placement: binpack
