library(testthat)
library(kernfold)

test_check("kernfold")
