add_subdirectory(ptx2gcn-sim)
if(TARGET ptx2gcn_driver)
  add_subdirectory(ptx2gcn)
endif()
