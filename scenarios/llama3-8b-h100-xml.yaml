# Llama 3 8B on 64 H100s, which a SimGrid XML file describes link by link.
platform: ../platforms/h100-rails.xml
model: llama3-8b
training: {sequence_length: 8192, global_batch: 256, tokens: 200B}
