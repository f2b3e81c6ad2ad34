# Llama 3's interruptions (arXiv 2407.21783, Table 5): 419 unexpected and 47 planned, on 2,048 nodes in 54 days.
# A node's MTBF is those 110,592 node-days over the count on the right.
# The paper gives only the counts. The effects, and which causes take no node away (repair: 0), are assumptions.
# So is which of them come with each GPU (node_gpus), and which with each host.
spread: false
causes:
  faulty_gpu:              {mtbf: 747.2432d, per: node, node_gpus: 8}  # 148
  gpu_hbm:                 {mtbf: 1536d, per: node, node_gpus: 8}  # 72
  software_bug:            {mtbf: 2048d, per: node, node_gpus: 8, repair: 0}  # 54
  network_switch_or_cable: {mtbf: 3159.771d, per: node, node_gpus: 8}  # 35
  host_maintenance:        {mtbf: 3456d, per: node}  # 32
  gpu_sram:                {mtbf: 5820.632d, per: node, node_gpus: 8}  # 19
  gpu_system_processor:    {mtbf: 6505.412d, per: node, node_gpus: 8}  # 17
  nic:                     {mtbf: 15798.86d, per: node, node_gpus: 8}  # 7
  nccl_watchdog_timeout:   {mtbf: 15798.86d, per: node, node_gpus: 8, effect: hang, repair: 0}  # 7
  silent_data_corruption:  {mtbf: 18432d, per: node, node_gpus: 8, effect: corrupt}  # 6
  gpu_thermal:             {mtbf: 18432d, per: node, node_gpus: 8}  # 6
  ssd:                     {mtbf: 36864d, per: node}  # 3
  power_supply:            {mtbf: 36864d, per: node}  # 3
  chassis:                 {mtbf: 55296d, per: node}  # 2
  io_expansion_board:      {mtbf: 55296d, per: node}  # 2
  dependency:              {mtbf: 55296d, per: node, node_gpus: 8, repair: 0}  # 2
  cpu:                     {mtbf: 55296d, per: node}  # 2
  system_memory:           {mtbf: 55296d, per: node}  # 2
  planned_maintenance:     {mtbf: 2353.021d, per: node, node_gpus: 8, effect: planned, repair: 0}  # 47
